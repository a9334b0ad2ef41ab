#include "automatic/race.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "automatic/ellipses.hpp"
#include "automatic/grammar.hpp"
#include "automatic/policy.hpp"

namespace kriga {
namespace {

/// Under heavy noise far rows matter, and a likelihood of neighbours alone can rank kernels
/// wrongly.
double score_with_knots(const Trial& trial, const Problem& problem) {
  SolverPlan plan = choose_solver(problem, {.approximate = true});
  plan.effort = {.neighbors = 50, .likelihood_neighbors = 30, .knots = 200};
  plan.most.reset();
  const StandIns* stand_ins = trial.stand_ins.get();
  return condition(problem, trial.theta(), plan, stand_ins)->log_likelihood() +
         log_ratio(problem, trial.theta(), stand_ins) - trial.penalty;
}

void challenge_fleeting_cycles(Heat& heat, const std::shared_ptr<const Dataset>& rows) {
  if (heat.trials.empty() || !heat.trials.front().space->is_structural()) return;
  Trial& leader = heat.trials.front();
  const Index time = heat.learner.settings().time_column;
  const Grammar grammar(heat.specification.rows.x.columns, time,
                        heat.learner.scales().columns[time]);
  std::vector<Trial> rivals;
  for (const ExpressionPointer& kernel : grammar.without_fleeting_cycles(leader.kernel())) {
    if (std::optional<Trial> rival = heat.start_from(*kernel, leader))
      rivals.push_back(std::move(*rival));
  }
  heat.learner.climb(rivals, rows, "comparing");
  if (!rivals.empty() && rivals.front().score() > leader.score())
    leader = std::move(rivals.front());
}

}  // namespace

bool is_field(const std::vector<Column>& columns) {
  const auto count = [&](ColumnKind kind) {
    return std::ranges::count(columns, kind, &Column::kind);
  };
  const Index numbers = std::ssize(columns) - count(ColumnKind::label);
  return count(ColumnKind::time) == 0 && (numbers == 2 || numbers == 3);
}

namespace {

/// With their observed slopes, each of which costs what a row does.
Index measurements_in(const Learner& learner, Index rows) {
  return rows * learner.data().measurement_count() / learner.data().size();
}

}  // namespace

Index next_stage(Index rows, Index last, bool large) {
  const bool long_step = large && rows > policy::rows_before_long_steps;
  const Index grown = rows * (long_step ? policy::long_growth : policy::growth);
  return grown * 3 / 2 >= last ? last : grown;
}

void thin_out(std::vector<Trial>& trials, Index next_rows, bool dense_field, bool averaged) {
  const auto smoothness = [](const Trial& trial) {
    return trial.program()->leaves.front().family->smoothness;
  };
  const Trial best = trials.front();
  if (averaged) {
    std::ranges::stable_sort(std::span(trials).subspan(1), std::greater(), [&](const Trial& trial) {
      return trial.score() + policy::rougher_lead(smoothness(trial), smoothness(best));
    });
  }
  std::map<const ParameterSpace*, int> seen;
  const std::size_t terms = best.program()->leaves.size();
  std::map<std::tuple<std::size_t, bool, bool>, int> alike;
  std::erase_if(trials, [&](const Trial& trial) {
    const std::vector<Leaf>& leaves = trial.program()->leaves;
    if (averaged &&
        ++alike[{leaves.size(), leaves.front().has_warps(), is_turned(trial)}] > policy::most_alike)
      return true;
    // The structural model's many terms are cheap, since its solver is.
    if (leaves.size() > terms && (!trial.space->is_structural() || best.space->is_structural()))
      return !averaged ||
             best.score() - trial.score() > policy::trailing_margin_of_more_terms(best.rows);
    const int place = seen[trial.space.get()]++;
    const double margin = dense_field && smoothness(trial) > smoothness(best)
                              ? policy::smoother_field_margin
                              : policy::trailing_margin(best.rows);
    return place > 1 || best.score() - trial.score() > (place == 0 ? margin : margin / 2);
  });
  trials.resize(std::min(trials.size(), policy::most_trials(next_rows)));
}

void add_second_chances(std::vector<Trial>& trials, Index next_rows) {
  std::set<const ParameterSpace*> seen;
  for (const Trial& trial : std::vector(trials)) {
    if (std::ssize(seen) == policy::second_chances(next_rows) ||
        !seen.insert(trial.space.get()).second)
      continue;
    if (std::optional<Vector> z = trial.space->reopened(trial.ascent.z)) {
      trials.emplace_back(trial).ascent.z = std::move(*z);
    }
  }
}

void race(Heat& heat) {
  const Learner& learner = heat.learner;
  std::vector<Trial>& trials = heat.trials;
  const bool field =
      !heat.specification.recipe.gp.kernel && is_field(heat.specification.rows.x.columns);
  const Index total = learner.data().size();
  while (!trials.empty() && trials.front().rows > 0) {
    const bool large =
        std::ranges::all_of(trials, [&](const Trial& trial) { return learner.is_large(trial); });
    const Index last =
        large ? std::min(total, policy::most_compared_rows(heat.is_network())) : total;
    if (trials.front().rows >= last) break;
    const Index rows = next_stage(trials.front().rows, last, large);
    thin_out(trials, measurements_in(learner, rows), field && large, is_averaged(heat));
    if (rows == last && (trials.size() == 1 || !large)) break;
    add_second_chances(trials, measurements_in(learner, rows));
    const std::shared_ptr<const Dataset> some = learner.subset(rows);
    learner.climb(trials, some, "comparing");
    if (rows < total) stretch(heat, some);
    challenge_fleeting_cycles(heat, some);
    if (rows < last || !field || trials.size() < 2 || !large ||
        !learner.needs_approximation(trials.front()))
      continue;
    const auto score = [&](const Trial& one) {
      return score_with_knots(one, learner.problem(one, some));
    };
    trials = {std::ranges::max(trials, {}, score)};
  }
  if (!trials.empty() && learner.is_large(trials.front())) trials.resize(1);
}

bool is_averaged(const Heat& heat) {
  return !heat.specification.recipe.gp.kernel && !heat.is_series() &&
         !heat.learner.is_large(heat.trials.front());
}

void run_last_stage(Heat& heat) {
  std::vector<Trial>& trials = heat.trials;
  const Index total = heat.learner.data().size();
  if (trials.size() < 2 ||
      std::ranges::all_of(trials, [&](const Trial& trial) { return trial.rows == total; }))
    return;
  const bool from_sample = heat.learner.sample()->size() < total;
  if (!from_sample) trials.resize(std::min(trials.size(), policy::most_trials(total)));
  if (from_sample) add_second_chances(trials, measurements_in(heat.learner, total));
  heat.learner.climb(trials, heat.prepared.data, "comparing");
}

}  // namespace kriga
