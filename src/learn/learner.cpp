#include "learn/learner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kriga/error.hpp"
#include "learn/patches.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

// Enough rows to tell smooth from rough and to see a cycle, and few enough for milliseconds a step.
constexpr Index sample_size = 300;
constexpr Index series_sample_size = 480;
constexpr Index fewest_sampled_rows = 15;
/// Up to this many rows, trials run side by side; beyond, each has all threads and all memory.
constexpr Index side_by_side_rows = 1000;

/// The rows on which an approximation's result is checked, and if need be learned again exactly.
constexpr Index checked_rows = 2000;
constexpr Index relearned_rows = 3000;

const StandIns* start_of(const Trial& trial, const Dataset& rows) {
  return trial.stand_ins && trial.stand_ins->values.size() == rows.size() ? trial.stand_ins.get()
                                                                          : nullptr;
}

constexpr double rough_tolerance = 0.02;

/// Where the slopes show a wave so many times as high as the values do, the rows lie at its nodes.
/// The likelihood would then gain without end by calling the function flat and the slopes noise.
constexpr double hidden_wave_ratio = 3;

}  // namespace

// A gain of δ is a change of √(2δ/n) sd in the rows' predictions from each other: here 0.003 sd,
// of which the last Newton step, which is taken unchecked, leaves a small part.
double last_tolerance(Index rows) { return std::max(1e-4, 5e-6 * static_cast<double>(rows)); }

Learner::Learner(std::shared_ptr<const Dataset> data, LearnSettings settings)
    : data_(std::move(data)),
      settings_(std::move(settings)),
      scales_(measure_scales(*data_, !settings_.few_features)) {
  if (const Likelihood& sloped = sloped_likelihood();
      settings_.space.likelihood == &sloped &&
      scales_.variation > hidden_wave_ratio * spread(scales_.residual)) {
    settings_.space.bounds.try_emplace(std::string(sloped.traits.shape->name),
                                       sloped.traits.least_shape, sloped.traits.usual_shape);
  }
  const bool series = settings_.time_column >= 0;
  if (series && settings_.may_be_structural)
    settings_.space.series_change = typical_change(*data_, settings_.time_column);
  // Many inputs need more rows before the ones that matter show.
  const Index wanted = std::max(series ? series_sample_size : sample_size, 10 * data_->x.cols());
  // An observed slope costs what a row does.
  const Index size =
      std::max(wanted * data_->size() / data_->measurement_count(), fewest_sampled_rows);
  const bool all = settings_.few_features || data_->size() <= size;
  if (!all) {
    order_ = !settings_.place_columns.empty()
                 ? shuffled_patches(*data_, settings_.time_column, settings_.place_columns)
             : series ? shuffled_runs(*data_, settings_.time_column)
                      : shuffled_rows(*data_);
  }
  sample_ = subset(all ? data_->size() : size);
}

std::vector<Index> Learner::first_rows(Index count) const {
  std::vector<Index> rows(count);
  for (Index i = 0; i < count; ++i) rows[i] = count == data_->size() ? i : order_[i];
  std::ranges::sort(rows);
  return rows;
}

std::shared_ptr<const Dataset> Learner::subset(Index count) const {
  if (count == data_->size()) return data_;
  return std::make_shared<const Dataset>(data_->subset(first_rows(count)));
}

SolverPlan Learner::plan_for(const std::shared_ptr<const Program>& program) const {
  SolverNeeds needs = settings_.solver;
  needs.learning = true;
  return choose_solver({program, data_}, needs);
}

SolverNeeds Learner::needs_for(const Trial& trial, const Dataset& rows) const {
  SolverNeeds needs = settings_.solver;
  needs.learning = true;
  if (&rows == data_.get()) return needs;
  // A step on the way to an approximation need not be exact.
  needs.name = "auto";
  needs.approximate = rows.size() > side_by_side_rows && needs_approximation(trial);
  needs.neighbors.reset();
  return needs;
}

std::shared_ptr<const ParameterSpace> Learner::space_of(std::shared_ptr<const Program> program,
                                                        bool selective) const {
  SpaceSettings settings = settings_.space;
  settings.pools_lengths = settings.pools_lengths && !selective;
  const Index stride = 1 + sample_->size() / 2000;
  return std::make_shared<const ParameterSpace>(
      std::move(program), scales_, sample_->x(Eigen::seq(0, Eigen::last, stride), Eigen::all),
      settings);
}

void Learner::climb(std::vector<Trial>& trials, const std::shared_ptr<const Dataset>& rows,
                    std::string_view stage, bool last) const {
  const double tolerance = last ? last_tolerance(rows->size()) : rough_tolerance;
  const bool with_prior = settings_.objective != Objective::ml;
  const std::string label = fmt::format("{} on {} rows", stage, rows->size());
  std::atomic<int> finished = 0;
  const auto run = [&](Trial& trial, double best) {
    int evaluations = 0;
    SolverNeeds needs = needs_for(trial, *rows);
    needs.may_skip_rows = last && rows->readings.empty();
    // An approximation is itself out by more than this, and on so many rows no prediction shows it.
    const bool loose = rows->size() > side_by_side_rows && is_large(trial);
    const AscentOptions options{.tolerance = loose ? 10 * rough_tolerance : tolerance,
                                .most_evaluations = last ? 300 : 60,
                                .to_beat = best + trial.penalty};
    Criterion criterion(trial.space, rows, needs, with_prior, start_of(trial, *rows));
    trial.ascent = criterion.climb(trial.ascent.z, options, [&] {
      const double share = 1 - std::pow(0.85, evaluations++);  // A climb takes some ten.
      report_progress(label, (finished + share) / static_cast<double>(trials.size()));
    });
    trial.stand_ins = criterion.stand_ins();
    trial.rows = rows->size();
    ++finished;
  };
  double best = -std::numeric_limits<double>::infinity();
  if (rows->measurement_count() <= side_by_side_rows) {
    parallel_for(std::ssize(trials), [&](Index i) { run(trials[i], best); });
  } else {
    for (Trial& trial : trials) {
      run(trial, best);
      best = std::max(best, trial.score());
    }
  }
  rank(trials);
}

std::optional<std::string> Learner::finish(std::vector<Trial>& trials) const {
  std::vector<Trial> first(trials.begin(), trials.begin() + (trials.empty() ? 0 : 1));
  const auto is_done = [&](const Trial& trial) {
    return trial.rows == data_->size() && trial.ascent.converged && is_large(trial);
  };
  if (!settings_.by_likelihood()) {
    for (Trial& trial : first) learn_from_held_out(trial);
  } else if (!std::ranges::all_of(first, is_done)) {
    climb(first, data_, "learning", true);
  }
  if (first.empty() || !first.front().ascent.at.ok) {
    throw FitError(
        "the likelihood cannot be computed at any starting point; check the kernel's fixed values, "
        "or give a noise above 0");
  }
  Trial& trial = trials.front() = std::move(first.front());
  if (!settings_.by_likelihood() || !needs_approximation(trial)) return std::nullopt;
  const bool flattered = data_->size() > relearned_rows && is_flattered(trial);
  if (flattered) climb_exactly(trial, relearned_rows, {rough_tolerance, 60});
  // The approximation takes the lengths of a smooth, noisy function up to a tenth too short.
  // A network's rows have few near neighbours, and so lose little.
  const int most = exact_finishing_evaluations({trial.program(), data_}, settings_.solver);
  if (most > 0 && settings_.place_columns.empty()) {
    climb_exactly(trial, data_->size(), {10 * rough_tolerance, most});
  }
  if (!flattered) return std::nullopt;
  return fmt::format(
      "the kernel suits near rows better than far ones, so its values are learned "
      "exactly, on {} rows",
      relearned_rows);
}

// A kernel may claim that far rows agree, as a term in time alone does of all stations, and
// neighbours never put that to the test. Were the kernel right, seeing all rows would raise the
// likelihood; where it falls instead, the posterior would be far too sure of itself.
bool Learner::is_flattered(const Trial& trial) const {
  const auto rows = subset(checked_rows);
  const auto value = [&](bool approximate) {
    const SolverNeeds needs{.noise_free = settings_.solver.noise_free, .approximate = approximate};
    return Criterion(trial.space, rows, needs, false)(trial.ascent.z, false);
  };
  const Evaluation exact = value(false);
  const Evaluation approximate = value(true);
  return exact.ok && approximate.ok && approximate.value - exact.value > 0.03 * checked_rows;
}

void Learner::climb_exactly(Trial& trial, Index rows, const AscentOptions& options) const {
  const SolverNeeds needs{.noise_free = settings_.solver.noise_free};
  const auto some = subset(rows);
  Criterion criterion(trial.space, some, needs, settings_.objective != Objective::ml,
                      start_of(trial, *some));
  const Ascent exact =
      criterion.climb(trial.ascent.z, options, [] { report_progress("finishing exactly"); });
  if (!exact.at.ok) return;
  if (rows == trial.rows) trial.stand_ins = criterion.stand_ins();
  trial.ascent.z = exact.z;
  trial.ascent.at = exact.at;
  trial.ascent.evaluations += exact.evaluations;
}

void Learner::learn_from_held_out(Trial& trial) const {
  SolverNeeds needs = needs_for(trial, *data_);
  needs.held_out_objective = true;
  Folds folds = settings_.objective == Objective::loo
                    ? single_folds(data_->size())
                    : deal_folds(shuffled_rows(*data_), settings_.folds);
  trial.ascent = Criterion(trial.space, data_, needs, false, nullptr, std::move(folds))
                     .climb(trial.ascent.z, {.tolerance = last_tolerance(data_->size())},
                            [] { report_progress("learning from held-out rows"); });
  trial.rows = data_->size();
}

Criterion Learner::criterion(const Trial& trial, bool on_sample) const {
  return criterion(trial, on_sample ? sample_ : data_);
}

Criterion Learner::criterion(const Trial& trial, const std::shared_ptr<const Dataset>& rows) const {
  return {trial.space, rows, needs_for(trial, *rows), true, start_of(trial, *rows)};
}

}  // namespace kriga
