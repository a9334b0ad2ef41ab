#include "automatic/periods.hpp"

#include <cmath>
#include <map>

#include "automatic/policy.hpp"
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

/// Strongest first, by the sum of squares explained, since a period hides its overtones.
std::vector<double> prominent_periods(const std::vector<Column>& columns, const Dataset& rows,
                                      const Vector& values) {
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
  std::vector<double> periods;
  for (const auto& [strength, period] : found) periods.push_back(period);
  return periods;
}

/// α, the sample whitened by a trial's kernel: a line in its spectrum is a cycle that this lacks.
Vector whitened_sample(const Learner& learner, const Trial& trial) {
  const Problem problem = learner.problem(trial, learner.sample());
  SolverPlan plan = choose_solver(problem, {.noise_free = learner.settings().solver.noise_free});
  plan.jitter = learning_jitter;
  return condition(problem, trial.theta(), plan, trial.stand_ins.get())->alpha();
}

}  // namespace

std::vector<double> periods_in_data(const Heat& heat) {
  return prominent_periods(heat.specification.rows.x.columns, heat.learner.data(),
                           heat.learner.scales().residual);
}

std::vector<double> periods_missed_by(const Trial& trial, const Heat& heat) {
  return prominent_periods(heat.specification.rows.x.columns, *heat.learner.sample(),
                           whitened_sample(heat.learner, trial));
}

}  // namespace kriga
