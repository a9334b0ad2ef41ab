#include "automatic/periods.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "automatic/policy.hpp"
#include "data/time.hpp"
#include "learn/periodogram.hpp"

namespace kriga {
namespace {

bool is_dated(const Heat& heat) {
  const Index time = heat.learner.settings().time_column;
  return heat.specification.rows.x.columns[time].kind == ColumnKind::time;
}

Folds rows_by_label(const Vector& labels) {
  std::map<double, std::vector<Index>> parts;
  for (Index i = 0; i < labels.size(); ++i) {
    if (!std::isnan(labels[i])) parts[labels[i]].push_back(i);
  }
  Folds rows;
  for (auto& [label, part] : parts) rows.push_back(std::move(part));
  return rows;
}

/// Cycles in opposite phases cancel, so each label is also taken as a series of its own.
std::vector<Peak> prominent_peaks(const Heat& heat, const Dataset& rows, const Vector& values) {
  const std::vector<Column>& columns = heat.specification.rows.x.columns;
  const Vector times = rows.x.col(heat.learner.settings().time_column);
  std::vector<Peak> peaks = find_peaks(times, values, policy::most_peaks);
  for (Index j = 0; j < std::ssize(columns); ++j) {
    if (columns[j].kind != ColumnKind::label) continue;
    std::ranges::copy(find_peaks(times, values, policy::most_peaks, rows_by_label(rows.x.col(j))),
                      std::back_inserter(peaks));
  }
  std::erase_if(peaks, [](const Peak& peak) { return !peak.prominent; });
  return peaks;
}

/// A period of the calendar has the strength of the peaks at its harmonics, and takes the place of
/// one that cannot be told from it.
void credit_calendar(std::vector<Peak>& peaks, const Heat& heat) {
  const double range = heat.learner.scales().columns[heat.learner.settings().time_column].range;
  const std::vector<double> shown = periods_of_calendar(heat);
  const std::vector<Peak> searched = peaks;
  for (const double period : calendar_periods) {
    const auto slip = [&](const Peak& peak, double harmonic) {
      return range * std::abs(1 / peak.period - harmonic / period);
    };
    const int harmonics = std::ranges::count(shown, period) > 0 ? policy::held_overtones : 1;
    Peak exact{.period = period};
    bool has_fundamental = false;
    for (const Peak& peak : searched) {
      const double harmonic = std::clamp<double>(std::round(period / peak.period), 1, harmonics);
      if (slip(peak, harmonic) > policy::harmonic_slip) continue;
      exact.share += peak.share;
      has_fundamental = has_fundamental || harmonic == 1;
    }
    std::erase_if(peaks, [&](const Peak& peak) { return slip(peak, 1) < policy::calendar_slip; });
    // Among equals it leads its own peak, and follows a lone overtone, which may be all there is.
    if (exact.share > 0) peaks.insert(has_fundamental ? peaks.begin() : peaks.end(), exact);
  }
}

/// Days that differ over the week throw bands beside the day's harmonics. These are the week's.
void credit_week(std::vector<Peak>& peaks, const Heat& heat) {
  if (std::ranges::count(periods_of_calendar(heat), days_per_week) == 0) return;
  for (Peak& peak : peaks) {
    const double harmonic = days_per_week / peak.period;
    if (std::abs(std::remainder(harmonic, 1)) < policy::weekly_band && harmonic > 0.5 &&
        std::abs(std::remainder(harmonic, days_per_week)) > 0.5) {
      peak.period = days_per_week;
    }
  }
}

/// Strongest first, since a period hides its overtones.
std::vector<double> prominent_periods(const Heat& heat, const Dataset& rows, const Vector& values,
                                      bool has_day = false) {
  std::vector<Peak> peaks = prominent_peaks(heat, rows, values);
  if (is_dated(heat)) {
    credit_calendar(peaks, heat);
    if (has_day || std::ranges::count(peaks, 1.0, &Peak::period) > 0) credit_week(peaks, heat);
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::share);
  std::vector<double> periods(peaks.size());
  std::ranges::transform(peaks, periods.begin(), &Peak::period);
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

bool is_in_years(const Heat& heat) { return heat.runs_in_time() && !is_dated(heat); }

std::vector<double> periods_of_calendar(const Heat& heat) {
  if (!heat.runs_in_time()) return {};
  const ColumnScale& time = heat.learner.scales().columns[heat.learner.settings().time_column];
  const double unit = is_dated(heat) ? 1 : std::ranges::max(calendar_periods);
  std::vector<double> periods;
  for (const double days : calendar_periods) {
    const double period = days / unit;
    if (period >= policy::fewest_steps_a_period * time.spacing &&
        time.range + time.spacing >= policy::fewest_calendar_turns * period) {
      periods.push_back(period);
    }
  }
  return periods;
}

std::vector<double> prominent_periods_in_data(const Heat& heat) {
  return prominent_periods(heat, heat.learner.data(), heat.learner.scales().residual);
}

std::vector<double> periods_in_data(const Heat& heat) {
  std::vector<double> periods = prominent_periods_in_data(heat);
  for (const double period : periods_of_calendar(heat)) {
    if (std::ranges::count(periods, period) == 0) periods.push_back(period);
  }
  return periods;
}

std::vector<double> periods_missed_by(const Trial& trial, const Heat& heat) {
  bool has_day = false;
  for_each_term(*trial.kernel(),
                [&](const Term& term) { has_day = has_day || term.number("period", 0) == 1; });
  return prominent_periods(heat, *heat.learner.sample(), whitened_sample(heat.learner, trial),
                           has_day);
}

}  // namespace kriga
