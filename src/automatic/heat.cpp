#include "automatic/heat.hpp"

#include <algorithm>

#include "assess/cross_validation.hpp"
#include "automatic/policy.hpp"
#include "kernel/finite_features.hpp"
#include "kriga/error.hpp"
#include "learn/starts.hpp"
#include "model/given.hpp"

namespace kriga {
namespace {

/// Binds `program`, and records which repeats count.
Prepared prepare_rows(Specification& specification, std::shared_ptr<const Program>& program) {
  const auto& [gp, options] = specification.recipe;
  const Observations& rows = specification.rows;
  BoundKernel bound = bind_kernel(*kernel_or_default(gp, rows.x).root(), rows.x, Binding::fitted);
  program = bound.program;
  specification.members = {{program}};
  if (is_noise_free(*program, gp.noise, rows.y_error)) {
    specification.repeats = Repeats::noise_free;
  } else if (!gp.noise && options.objective != Objective::ml &&
             has_copied_rows(rows.x.values, rows.y)) {
    specification.repeats = Repeats::copies_merged;
  }
  return prepare(specification, std::move(bound.x));
}

LearnSettings settings_for(const Specification& specification, const Problem& problem,
                           const MeanModel& mean) {
  const auto& [gp, options] = specification.recipe;
  const bool noise_free = specification.repeats == Repeats::noise_free;
  LearnSettings settings{
      .space = {gp.noise, mean.has_constant(), options.bounds},
      .solver = {.name = options.solver, .neighbors = options.neighbors, .noise_free = noise_free},
      .objective = options.objective,
      .folds = options.folds,
      .time_column = find_time_column(specification.rows.x.columns),
      .few_features = !noise_free && count_features(*problem.program) <= 1000};
  SolverNeeds hardest = settings.solver;
  hardest.learning = true;
  hardest.held_out_objective = !settings.by_likelihood();
  choose_solver(problem, hardest);  // To refuse now, not after the race.
  return settings;
}

/// A long series keeps to the kernels that have an exact solver, and any series to those that the
/// solver asked for can take.
bool is_allowed(const Learner& learner, const Expression& kernel, const Inputs& sample) {
  if (learner.settings().time_column < 0 || sample.columns.size() > 1) return true;
  try {
    return learner.plan_for(bind_kernel(kernel, sample, Binding::fitted).program).exact() ||
           learner.settings().solver.name != "auto";
  } catch (const UnsupportedError&) {
    return false;
  }
}

}  // namespace

Heat::Heat(Specification unfinished)
    : specification(std::move(unfinished)),
      prepared(prepare_rows(specification, program)),
      learner(prepared.data, settings_for(specification, {program, prepared.data}, prepared.mean)) {
}

void Heat::enter(const std::vector<ExpressionPointer>& kernels) {
  if (learner.scales().explained) return;
  const Inputs sample(learner.sample()->x, specification.rows.x.columns);
  const std::optional<int> count = trials.empty() ? specification.recipe.options.starts : 1;
  std::vector<Trial> entered;
  for (const ExpressionPointer& kernel : kernels) {
    if (!is_allowed(learner, *kernel, sample)) continue;
    const auto bound = bind_kernel(*kernel, sample, Binding::fitted).program;
    const Index periods = std::ranges::count_if(
        bound->leaves, [](const Leaf& leaf) { return leaf.family->is_periodic; });
    for (Trial& trial : starting_points(learner, bound, count)) {
      trial.penalty = policy::kernel_penalty(trial.space->size(), periods, sample.rows());
      if (!trials.empty()) {
        const GaussianLikelihood likelihood(std::max(likelihood_at(trials.front().theta()).noise(),
                                                     1e-3 * learner.scales().variation));
        trial.ascent.z = trial.space->to_z(with_likelihood(trial.theta(), likelihood));
      }
      entered.push_back(std::move(trial));
    }
  }
  starts += static_cast<int>(entered.size());
  learner.climb(entered, learner.sample(), "exploring");
  for (Trial& trial : entered) {
    if (is_allowed(learner, *trial.kernel(), sample)) trials.push_back(std::move(trial));
  }
  std::ranges::stable_sort(trials, std::greater(), &Trial::score);
}

void Heat::enter_given_kernel() {
  const std::optional<int> count = specification.recipe.options.starts;
  trials = starting_points(learner, program, count);
  starts = static_cast<int>(trials.size());
  // One start on few rows has nothing to gain from a sample.
  if (starts > 1 || (count != 1 && learner.data().size() > 2 * learner.sample()->size())) {
    learner.climb(trials, learner.sample(), "exploring");
  }
}

std::optional<Standing> Heat::standing() const {
  const Dataset& sample = *learner.sample();
  if (trials.empty() || sample.size() < sample.basis.cols() + 5) return std::nullopt;
  std::vector<Index> rows = learner.sample_rows();
  if (!prepared.merging.kept.empty()) {
    for (Index& row : rows) row = prepared.merging.kept[row];
  }
  const Trial& best = trials.front();
  Specification small{
      .schema = specification.schema,
      .rows = specification.rows.subset(rows),
      .recipe = specification.recipe,
      .members = {{best.program(), best.theta()}},
      .transform = specification.transform,
      .solver = choose_solver({best.program(), learner.sample()},
                              {.noise_free = likelihood_at(best.theta()).noise() == 0})};
  try {
    const Model model(std::move(small), {prepared.mean, learner.sample(), {}});
    const CrossValidation loo = cross_validate(model, {});
    Standing result{best.score() - log_jacobian(model.specification(), model.prepared()),
                    {ranked_probability_scores(loo.prediction, loo.observed)},
                    loo.scores};
    if (const std::optional<CvOptions> folds = stricter_folds(model)) {
      const CrossValidation far = cross_validate(model, *folds);
      result.losses.push_back(ranked_probability_scores(far.prediction, far.observed));
    }
    return result;
  } catch (const DataError&) {  // Too few rows for the mean.
    return std::nullopt;
  }
}

Specification in_columns(Specification specification, const std::vector<Index>& positions) {
  Schema& schema = specification.schema;
  std::vector<Index> kept = positions;
  for (Index& j : kept) j = std::ranges::find(schema.positions, j) - schema.positions.begin();
  specification.rows.x = select_columns(specification.rows.x, kept);
  schema.columns = specification.rows.x.columns;
  schema.positions = positions;
  return specification;
}

}  // namespace kriga
