#include "automatic/learner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "automatic/spatial_blocks.hpp"
#include "kriga/error.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

// Enough rows to tell smooth from rough and to see a cycle, and few enough for milliseconds a step.
constexpr Index sample_size = 300;
constexpr Index series_sample_size = 480;
constexpr Index growth = 3;
/// Up to this many rows, trials run side by side; beyond, each has all threads and all memory.
constexpr Index side_by_side_rows = 1000;

/// An approximation chooses among kernels on no more rows than this.
constexpr Index most_compared_rows = 120'000;

/// The rows on which an approximation's result is checked, and if need be learned again exactly.
constexpr Index checked_rows = 2000;
constexpr Index relearned_rows = 3000;

constexpr double rough_tolerance = 0.02;
constexpr double fine_tolerance = 1e-4;

/// Without this much jitter, rounding makes the objective of noise-free data too rough to climb.
constexpr double learning_jitter = 1e-14;

/// Sorts the trials, and drops those that failed or found the same optimum as a better one.
void rank(std::vector<Trial>& trials) {
  std::ranges::stable_sort(trials, std::greater(), &Trial::score);
  std::vector<Trial> kept;
  for (Trial& trial : trials) {
    const auto same = [&](const Trial& better) {
      return better.space == trial.space &&
             (trial.ascent.z.size() == 0 ||
              (better.ascent.z - trial.ascent.z).cwiseAbs().maxCoeff() < 0.7 ||
              better.score() - trial.score() < 0.1);
    };
    if (trial.ascent.at.ok && std::ranges::none_of(kept, same)) kept.push_back(std::move(trial));
  }
  trials = std::move(kept);
}

/// Keeps what more rows might yet put first. They tend to favour rougher kernels than few rows do,
/// so the best of each kernel has a wider margin than a kernel's lesser optima.
void thin_out(std::vector<Trial>& trials, Index next_rows) {
  const double best = trials.front().score();
  const double margin = 10 + 0.06 * static_cast<double>(trials.front().rows);
  std::map<const ParameterSpace*, int> seen;
  std::erase_if(trials, [&](const Trial& trial) {
    const int place = seen[trial.space.get()]++;
    return place > 1 || best - trial.score() > (place == 0 ? margin : margin / 2);
  });
  const std::size_t most = next_rows <= 1000 ? 6 : next_rows <= 3000 ? 4 : 2;
  trials.resize(std::min(trials.size(), most));
}

/// An effect too small for few rows goes into the noise and its length grows without end, from
/// where no gradient leads back. So the leaders also start again with every input in play.
void add_second_chances(std::vector<Trial>& trials) {
  std::set<const ParameterSpace*> seen;
  for (const Trial& trial : std::vector(trials)) {
    if (seen.size() == 3 || !seen.insert(trial.space.get()).second) continue;
    if (std::optional<Vector> z = trial.space->reopened(trial.ascent.z)) {
      trials.emplace_back(trial).ascent.z = std::move(*z);
    }
  }
}

}  // namespace

Criterion::Criterion(std::shared_ptr<const ParameterSpace> space,
                     const std::shared_ptr<const Dataset>& data, const SolverNeeds& needs,
                     bool with_prior, Folds held_out)
    : space_(std::move(space)),
      evidence_({space_->program(), data}, choose_solver({space_->program(), data}, needs)),
      with_prior_(with_prior),
      held_out_(std::move(held_out)),
      jitter_(learning_jitter) {}

Evaluation Criterion::operator()(const Vector& z, bool with_derivatives) {
  const Request request{.wanted = with_derivatives ? space_->wanted() : Wanted(),
                        .curvature = with_derivatives,
                        .jitter = jitter_,
                        .held_out = held_out_.empty() ? nullptr : &held_out_};
  return space_->pull_back(evidence_.evaluate(space_->to_theta(z), request), z, with_prior_);
}

Ascent Criterion::climb(const Vector& start, const AscentOptions& options,
                        const std::function<void()>& on_evaluation) {
  const auto from = [&](const Vector& z) {
    const auto objective = [&](const Vector& at) {
      on_evaluation();
      return (*this)(at, true);
    };
    return maximize(objective, z, space_->lower(), space_->upper(), options);
  };
  evidence_.refresh(space_->to_theta(start));
  Ascent ascent = from(start);
  while (!ascent.at.ok && jitter_ < 1e-8) {
    jitter_ *= 100;
    ascent = from(start);
  }
  for (int round = 0;
       round < 2 && ascent.converged && evidence_.refresh(space_->to_theta(ascent.z)); ++round) {
    const int earlier = ascent.evaluations;
    ascent = from(ascent.z);
    ascent.evaluations += earlier;
  }
  return ascent;
}

Learner::Learner(std::shared_ptr<const Dataset> data, LearnSettings settings)
    : data_(std::move(data)),
      settings_(std::move(settings)),
      scales_(measure_scales(*data_, !settings_.few_features)) {
  const bool series = settings_.time_column >= 0;
  // Many inputs need more rows before the ones that matter show.
  const Index size = std::max(series ? series_sample_size : sample_size, 10 * data_->x.cols());
  const bool all = settings_.few_features || data_->size() <= size * 4 / 3;
  if (!all) order_ = series ? shuffled_runs(*data_, settings_.time_column) : shuffled_rows(*data_);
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

bool Learner::needs_approximation(const Trial& trial) const {
  SolverNeeds needs = settings_.solver;
  needs.learning = true;
  return !choose_solver({trial.program(), data_}, needs).exact();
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

std::shared_ptr<const ParameterSpace> Learner::space_of(
    std::shared_ptr<const Program> program) const {
  const Index stride = 1 + sample_->size() / 2000;
  return std::make_shared<const ParameterSpace>(
      std::move(program), scales_, sample_->x(Eigen::seq(0, Eigen::last, stride), Eigen::all),
      settings_.space);
}

void Learner::race(std::vector<Trial>& trials, const std::shared_ptr<const Dataset>& rows,
                   double tolerance, std::string_view stage, Race kind) const {
  const bool with_prior = settings_.objective != Objective::ml;
  const std::string label = fmt::format("{} on {} rows", stage, rows->size());
  std::atomic<int> finished = 0;
  const auto run = [&](Trial& trial, double best) {
    int evaluations = 0;
    SolverNeeds needs = needs_for(trial, *rows);
    needs.may_skip_rows = kind == Race::each_alone;
    // An approximation is itself out by more than this.
    const bool loose = rows->size() > side_by_side_rows && needs_approximation(trial);
    const AscentOptions options{.tolerance = loose ? 10 * rough_tolerance : tolerance,
                                .most_evaluations = tolerance == fine_tolerance ? 300 : 60,
                                .to_beat = best + trial.penalty};
    trial.ascent =
        Criterion(trial.space, rows, needs, with_prior).climb(trial.ascent.z, options, [&] {
          const double share = 1 - std::pow(0.85, evaluations++);  // A climb takes some ten.
          report_progress(label, (finished + share) / static_cast<double>(trials.size()));
        });
    trial.rows = rows->size();
    ++finished;
  };
  double best = -std::numeric_limits<double>::infinity();
  if (rows->size() <= side_by_side_rows) {
    parallel_for(std::ssize(trials), [&](Index i) { run(trials[i], best); });
  } else {
    for (Trial& trial : trials) {
      run(trial, best);
      if (kind == Race::contest) best = std::max(best, trial.score());
    }
  }
  rank(trials);
}

std::vector<Trial> Learner::explore(std::vector<Trial> starts) {
  starts_tried_ += static_cast<int>(starts.size());
  race(starts, sample_, rough_tolerance, "exploring");
  return starts;
}

std::vector<Trial> Learner::finish(std::vector<Trial> trials) {
  const auto require_some = [&] {
    if (!trials.empty()) return;
    throw FitError(
        "the likelihood cannot be computed at any starting point; check the kernel's fixed values, "
        "or give a noise above 0");
  };
  const Index total = data_->size();
  for (require_some(); trials.front().rows > 0 && trials.front().rows < total; require_some()) {
    const bool approximate =
        std::ranges::all_of(trials, [&](const Trial& trial) { return needs_approximation(trial); });
    const bool on_blocks = approximate && !settings_.spatial_columns.empty();
    if (approximate && trials.front().rows > side_by_side_rows / 2) {
      on_blocks ? choose_on_blocks(trials) : choose_approximately(trials);
      require_some();
      break;
    }
    const Index grown = trials.front().rows * growth;
    const Index rows = grown * 3 / 2 >= total ? total : grown;
    if (!on_blocks) thin_out(trials, rows);
    if (rows == total && trials.size() == 1) break;
    if (rows <= side_by_side_rows) add_second_chances(trials);
    race(trials, subset(rows), rough_tolerance, "comparing");
  }
  std::vector<Trial> winner{trials.front()};
  const bool by_likelihood =
      settings_.objective == Objective::map || settings_.objective == Objective::ml;
  if (!by_likelihood) {
    learn_from_held_out(winner.front());
  } else if (winner.front().rows < total || !winner.front().ascent.converged ||
             !needs_approximation(winner.front())) {
    race(winner, data_, fine_tolerance, "learning", Race::each_alone);
  }
  if (winner.empty() || !winner.front().ascent.at.ok) trials.clear();
  require_some();
  if (by_likelihood && needs_approximation(winner.front())) {
    if (total > relearned_rows && is_flattered(winner.front())) relearn_exactly(winner.front());
    finish_exactly(winner.front());
  }
  trials.front() = winner.front();
  return trials;
}

// Its cost is linear in the rows, so the steps can be long.
void Learner::choose_approximately(std::vector<Trial>& trials) const {
  const Index last = std::min(data_->size(), most_compared_rows);
  while (!trials.empty() && trials.front().rows < last) {
    const Index grown = trials.front().rows * growth * 2;
    const Index rows = grown * 3 / 2 >= last ? last : grown;
    thin_out(trials, rows / 2);
    if (rows == last && trials.size() == 1) break;
    race(trials, subset(rows), rough_tolerance, "comparing");
  }
}

void Learner::choose_on_blocks(std::vector<Trial>& trials) {
  const auto rows = subset(std::min(data_->size(), most_compared_rows));
  const SpatialBlocks blocks(rows, settings_.spatial_columns);
  std::vector<BlockScores> rougher;
  for (const Trial& start : by_smoothness(std::exchange(trials, {}))) {
    std::vector<Trial> fitted{start};
    const std::string stage = "trying " + start.program()->leaves.front().name;
    race(fitted, rows, rough_tolerance, stage, Race::each_alone);
    if (fitted.empty()) continue;
    BlockScores scores = blocks.score(fitted.front());
    const auto beats = [&](const BlockScores& other) { return scores.clearly_worse_than(other); };
    if (std::ranges::any_of(rougher, beats)) break;  // Smoother ones are worse still.
    if (!rougher.empty() && !rougher.back().clearly_worse_than(scores) &&
        blocks.log_likelihood(fitted.front()) < blocks.log_likelihood(trials.front())) {
      break;
    }
    rougher.push_back(std::move(scores));
    trials = std::move(fitted);
  }
  notes_.emplace_back(
      "the smoothness is the likeliest of those that do well on held-out patches of several sizes");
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

void Learner::relearn_exactly(Trial& trial) {
  const SolverNeeds needs{.learning = true, .noise_free = settings_.solver.noise_free};
  Ascent exact =
      Criterion(trial.space, subset(relearned_rows), needs, settings_.objective != Objective::ml)
          .climb(trial.ascent.z, {.tolerance = rough_tolerance, .most_evaluations = 60},
                 [] { report_progress("learning again, exactly"); });
  if (!exact.at.ok) return;
  trial.ascent = std::move(exact);
  notes_.push_back(
      fmt::format("the kernel suits near rows better than far ones, so its values are learned "
                  "exactly, on {} rows",
                  relearned_rows));
}

// The approximation takes the lengths of a smooth, noisy function up to a tenth too short.
void Learner::finish_exactly(Trial& trial) const {
  const int most = exact_finishing_evaluations({trial.program(), data_}, settings_.solver);
  if (most == 0) return;
  const Ascent exact =
      Criterion(trial.space, data_, settings_.solver, settings_.objective != Objective::ml)
          .climb(trial.ascent.z, {.tolerance = 10 * rough_tolerance, .most_evaluations = most},
                 [] { report_progress("finishing exactly"); });
  if (!exact.at.ok) return;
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
  trial.ascent = Criterion(trial.space, data_, needs, false, std::move(folds))
                     .climb(trial.ascent.z, {.tolerance = fine_tolerance},
                            [] { report_progress("learning from held-out rows"); });
  trial.rows = data_->size();
}

std::shared_ptr<const Conditioned> Learner::condition_on_sample(const Trial& trial) const {
  const Problem problem{trial.program(), sample_};
  SolverPlan plan = choose_solver(problem, {.noise_free = settings_.solver.noise_free});
  plan.jitter = learning_jitter;
  return condition(problem, trial.theta(), plan);
}

Criterion Learner::criterion(const Trial& trial) const {
  return {trial.space, data_, needs_for(trial, *data_), true};
}

}  // namespace kriga
