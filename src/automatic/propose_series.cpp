// The kernel that an expert would write for a series, found by single moves in a small grammar.

#include <cmath>
#include <map>
#include <set>

#include "automatic/grammar.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "learn/periodogram.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Cycles in opposite phases cancel, so the rows of the labels that vary most are also looked at
/// alone.
Folds liveliest_labels(const std::vector<Column>& columns, const Dataset& rows,
                       const Vector& values) {
  std::map<std::pair<Index, double>, std::vector<Index>> parts;
  for (Index j = 0; j < rows.x.cols(); ++j) {
    if (columns[j].kind != ColumnKind::label) continue;
    for (Index i = 0; i < rows.size(); ++i) parts[{j, rows.x(i, j)}].push_back(i);
  }
  std::multimap<double, std::vector<Index>, std::greater<>> by_variation;
  for (auto& [label, part] : parts) {
    const double variation = spread(take_rows(values, part)) * std::sqrt(std::ssize(part));
    by_variation.emplace(variation, std::move(part));
  }
  Folds liveliest;
  for (auto& [variation, part] : by_variation) {
    if (liveliest.size() < policy::most_labels_with_peaks) liveliest.push_back(std::move(part));
  }
  return liveliest;
}

/// Adds them strongest first, by the sum of squares explained, since a period hides its overtones.
void add_prominent_periods(const std::vector<Column>& columns, const Dataset& rows,
                           const Vector& values, std::vector<double>& periods) {
  std::multimap<double, double, std::greater<>> found;
  const auto look = [&](const Vector& times, const Vector& series) {
    for (const Peak& peak : find_peaks(times, series, policy::most_peaks)) {
      if (peak.prominent)
        found.emplace(peak.power / static_cast<double>(times.size()), peak.period);
    }
  };
  const Vector times = rows.x.col(find_time_column(columns));
  look(times, values);
  for (const std::vector<Index>& part : liveliest_labels(columns, rows, values)) {
    look(take_rows(times, part), take_rows(values, part));
  }
  for (const auto& [strength, period] : found) periods.push_back(period);
}

/// α, the sample whitened by a trial's kernel: a line in its spectrum is a cycle that this lacks.
Vector whitened_sample(const Learner& learner, const Trial& trial) {
  const Problem problem = learner.problem(trial, learner.sample());
  SolverPlan plan = choose_solver(problem, {.noise_free = learner.settings().solver.noise_free});
  plan.jitter = learning_jitter;
  return condition(problem, trial.theta(), plan, trial.stand_ins.get())->alpha();
}

}  // namespace

void propose_series(const Heat& heat, const Enter& enter) {
  const Learner& learner = heat.learner;
  const Index time = learner.settings().time_column;
  if (time < 0 || learner.data().size() < policy::fewest_series_rows || heat.trials.empty()) return;
  const std::vector<Column>& columns = heat.specification.rows.x.columns;
  const Grammar grammar(columns, time, learner.scales().columns[time]);
  const auto best = [&]() -> const Trial& { return heat.trials.front(); };

  std::set<std::string> tried;
  const auto enter_new = [&](Grammar::Kernels kernels) {
    std::erase_if(kernels, [&](auto& one) { return !tried.insert(grammar.form_of(*one)).second; });
    enter(proposals_in(heat, kernels));
  };
  std::vector<double> periods;
  const auto add_missed_periods = [&] {
    add_prominent_periods(columns, *learner.sample(), whitened_sample(learner, best()), periods);
  };

  add_prominent_periods(columns, learner.data(), learner.scales().residual, periods);
  add_missed_periods();
  enter_new(grammar.fresh_starts(best().kernel(), periods));
  for (int move = 0; move < policy::most_moves; ++move) {
    const double before = best().score();
    if (move > 0) add_missed_periods();
    enter_new(grammar.neighbors(best().kernel(), periods));
    if (best().score() < before + policy::least_move_gain) break;
  }
}

}  // namespace kriga
