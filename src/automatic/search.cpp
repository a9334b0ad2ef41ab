#include "automatic/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "automatic/grammar.hpp"
#include "automatic/starts.hpp"
#include "kriga/error.hpp"
#include "learn/periodogram.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

class Search {
 public:
  Search(Learner& learner, const std::vector<Column>& columns)
      : learner_(learner),
        sample_(learner.sample()->x, columns),
        time_(learner.settings().time_column),
        grammar_(columns, time_, time_ >= 0 ? learner.scales().columns[time_] : ColumnScale()) {}

  std::vector<Trial> run() {
    std::vector<Trial> starts;
    for (const ExpressionPointer& kernel : grammar_.smoothness_choices()) {
      if (is_allowed(*kernel)) add(starts, kernel, learner_.settings().starts);
    }
    take(std::move(starts));
    constexpr Index fewest_rows = 16;
    if (time_ < 0 || learner_.data().size() < fewest_rows || found_.empty()) return found_;

    const Trial plain = found_.front();
    std::vector<double> periods = prominent_periods(learner_.data(), learner_.scales().residual);
    for (const double period : residual_periods()) periods.push_back(period);
    try_all(grammar_.fresh_starts(fitted(plain), periods));
    for (int round = 0; round < 5; ++round) {
      const double before = found_.front().score();
      for (const double period : round > 0 ? residual_periods() : std::vector<double>()) {
        periods.push_back(period);
      }
      try_all(grammar_.neighbors(fitted(found_.front()), periods));
      if (found_.front().score() < before + 0.5) break;
    }
    return finalists(plain);
  }

 private:
  static ExpressionPointer fitted(const Trial& trial) {
    return trial.program()->with_values(trial.theta());
  }

  /// A long series keeps to the kernels that have an exact solver, and any series to those that the
  /// solver asked for can take.
  bool is_allowed(const Expression& kernel) const {
    SolverNeeds needs = learner_.settings().solver;
    if (time_ < 0 || sample_.columns.size() > 1) return true;
    needs.learning = true;
    const auto program = bind_kernel(kernel, sample_, Binding::fitted).program;
    const std::shared_ptr<const Dataset> borrowed(std::shared_ptr<void>(), &learner_.data());
    try {
      return choose_solver({program, borrowed}, needs).exact() || needs.name != "auto";
    } catch (const UnsupportedError&) {
      return false;
    }
  }

  void add(std::vector<Trial>& starts, const ExpressionPointer& kernel, std::optional<int> count) {
    const auto program = bind_kernel(*kernel, sample_, Binding::fitted).program;
    const double log_rows = std::log(static_cast<double>(learner_.sample()->size()));
    for (Trial& trial : starting_points(learner_, program, count)) {
      trial.penalty = log_rows * static_cast<double>(trial.space->size()) / 2;
      for (const Leaf& leaf : program->leaves) {
        if (leaf.family->is_periodic) trial.penalty += log_rows;
      }
      starts.push_back(std::move(trial));
    }
  }

  void take(std::vector<Trial> starts) {
    for (Trial& trial : learner_.explore(std::move(starts))) {
      if (is_allowed(*fitted(trial))) found_.push_back(std::move(trial));
    }
    std::ranges::stable_sort(found_, std::greater(), &Trial::score);
  }

  /// Each from its own values and the best noise so far, unless its form has been tried from near
  /// them.
  void try_all(const std::vector<ExpressionPointer>& kernels) {
    const double noise = likelihood_at(found_.front().theta()).noise();
    std::vector<Trial> starts;
    for (const ExpressionPointer& kernel : kernels) {
      if (!tried_.insert(grammar_.form_of(*kernel)).second || !is_allowed(*kernel)) continue;
      add(starts, kernel, 1);
      Trial& trial = starts.back();
      const GaussianLikelihood likelihood(std::max(noise, 1e-3 * learner_.scales().variation));
      trial.ascent.z = trial.space->to_z(with_likelihood(trial.theta(), likelihood));
    }
    take(std::move(starts));
  }

  /// Cycles in opposite phases cancel, so the rows of the labels that vary most are also looked at
  /// alone.
  Folds liveliest_labels(const Dataset& rows, const Vector& values) const {
    constexpr std::size_t most_labels = 8;
    std::map<std::pair<Index, double>, std::vector<Index>> parts;
    for (Index j = 0; j < rows.x.cols(); ++j) {
      if (sample_.columns[j].kind != ColumnKind::label) continue;
      for (Index i = 0; i < rows.size(); ++i) parts[{j, rows.x(i, j)}].push_back(i);
    }
    std::multimap<double, std::vector<Index>, std::greater<>> by_variation;
    for (auto& [label, part] : parts) {
      const double variation = spread(take_rows(values, part)) * std::sqrt(std::ssize(part));
      by_variation.emplace(variation, std::move(part));
    }
    Folds liveliest;
    for (auto& [variation, part] : by_variation) {
      if (liveliest.size() < most_labels) liveliest.push_back(std::move(part));
    }
    return liveliest;
  }

  std::vector<double> prominent_periods(const Dataset& rows, const Vector& values) const {
    // Strongest first, by the sum of squares explained, since a period hides its overtones.
    std::multimap<double, double, std::greater<>> found;
    const auto look = [&](const Vector& times, const Vector& series) {
      for (const Peak& peak : find_peaks(times, series, 4)) {
        if (peak.prominent)
          found.emplace(peak.power / static_cast<double>(times.size()), peak.period);
      }
    };
    const Vector times = rows.x.col(time_);
    look(times, values);
    for (const std::vector<Index>& part : liveliest_labels(rows, values)) {
      look(take_rows(times, part), take_rows(values, part));
    }
    std::vector<double> periods;
    for (const auto& [strength, period] : found) periods.push_back(period);
    return periods;
  }

  /// α is the data whitened by the best kernel: a line in its spectrum is a cycle that the kernel
  /// lacks.
  std::vector<double> residual_periods() const {
    return prominent_periods(*learner_.sample(),
                             learner_.condition_on_sample(found_.front())->alpha());
  }

  /// A sample of a long series shows its fastest variation poorly, so that is chosen on more rows.
  std::vector<Trial> finalists(const Trial& plain) {
    if (learner_.sample()->size() == learner_.data().size()) return found_;
    const Trial best = found_.front();
    found_ = {best};
    tried_ = {grammar_.form_of(*fitted(best))};
    try_all(grammar_.short_term_choices(fitted(best)));
    std::vector<Trial> result = found_;
    if (plain.space != best.space) result.push_back(plain);
    std::ranges::stable_sort(result, std::greater(), &Trial::score);
    return result;
  }

  Learner& learner_;
  Inputs sample_;
  Index time_;
  Grammar grammar_;
  std::vector<Trial> found_;  ///< Best first.
  std::set<std::string> tried_;
};

}  // namespace

std::vector<Trial> search_kernels(Learner& learner, const std::vector<Column>& columns) {
  return Search(learner, columns).run();
}

}  // namespace kriga
