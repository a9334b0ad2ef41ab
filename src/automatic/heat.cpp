#include "automatic/heat.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "assess/cross_validation.hpp"
#include "automatic/ellipses.hpp"
#include "automatic/gaps.hpp"
#include "automatic/label_scales.hpp"
#include "automatic/policy.hpp"
#include "data/name_hints.hpp"
#include "kernel/families/step.hpp"
#include "kernel/slope.hpp"
#include "kriga/error.hpp"
#include "learn/starts.hpp"
#include "model/given.hpp"
#include "model/learning.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Binds `program`, and records which repeats count.
Prepared prepare_rows(Specification& specification, std::shared_ptr<const Program>& program) {
  const GP& gp = specification.recipe.gp;
  const Observations& rows = specification.rows;
  BoundKernel bound =
      bind_kernel(*with_label_scales(*kernel_or_default(gp, rows.x).root(), specification), rows.x,
                  Binding::fitted);
  program = bound.program;
  specification.members = {{program}};
  specification.rows.gaps.shift = specification.rows.gaps.variance = {};  // Of another heat.
  specification.repeats = repeats_in(specification);
  return prepare(specification, std::move(bound.x));
}

LearnSettings settings_for(const Specification& specification, const Problem& problem,
                           const MeanModel& mean) {
  const auto& [gp, options] = specification.recipe;
  LearnSettings settings = learn_settings(specification, *problem.program, mean);
  if (!problem.is_gaussian() && !settings.by_likelihood()) {
    throw UsageError(fmt::format(
        "the objective {} is for rows that are measured with normal noise; use map or ml",
        name_of(options.objective)));
  }
  if (gp.noise_form == NoiseForm::varying && problem.likelihood->counts()) {
    throw UsageError("counts and classes have no noise that could vary");
  }
  SolverNeeds hardest = settings.solver;
  hardest.learning = hardest.is_main = true;
  hardest.held_out_objective = !settings.by_likelihood();
  choose_solver(problem, hardest);  // To refuse now, not after the race.
  return settings;
}

/// A long series keeps to the kernels that have an exact solver, and any series to those that the
/// solver asked for can take.
bool is_allowed(const Learner& learner, const Expression& kernel, const Inputs& sample) {
  if (learner.settings().time_column < 0 || sample.columns.size() > 1) return true;
  try {
    return !learner.plan_for(bind_kernel(kernel, sample, Binding::fitted).program).is_large() ||
           learner.settings().solver.name != "auto";
  } catch (const UnsupportedError&) {
    return false;
  }
}

/// Whether the kernel has the slopes that were observed, and neither labels nor a corner at every
/// row along the inputs whose effects are monotone.
bool suits_slopes(const Heat& heat, const Program& program) {
  const auto& slopes = heat.learner.data().slopes;
  if (slopes && !is_differentiable(program, slopes->direction)) return false;
  const FitOptions& options = heat.specification.recipe.options;
  return std::ranges::none_of(program.leaves, [&](const Leaf& leaf) {
    return (leaf.family->compares_labels ||
            (leaf.family->is_local && leaf.family->smoothness < 1)) &&
           std::ranges::any_of(leaf.axes, [&](const Axis& axis) {
             return std::ranges::count(options.increasing, axis.name) +
                        std::ranges::count(options.decreasing, axis.name) >
                    0;
           });
  });
}

/// Whether the rows come one a step, and those steps are 1 or of something that is named as a time.
bool counts_steps(const Heat& heat) {
  const Index time = heat.learner.settings().time_column;
  const ColumnScale& scale = heat.learner.scales().columns[time];
  const auto rows = static_cast<double>(heat.learner.data().size());
  return std::abs(1 + scale.range / scale.spacing - rows) < 0.5 &&
         (scale.spacing == 1 ||
          hint_of(heat.specification.rows.x.columns[time].name) == NameHint::time);
}

double penalty_of(const Trial& trial, const Heat& heat, bool selective) {
  const Learner& learner = heat.learner;
  if (!heat.is_series())
    return policy::table_parameter_penalty(selective) * static_cast<double>(trial.space->size());
  const Program& program = *trial.program();
  const Vector theta = trial.theta();
  Index periods = 0;
  Index steps = 0;
  double of_searches = 0;
  for (const Leaf& leaf : program.leaves) {
    if (leaf.family->is_step) {
      ++steps;
      of_searches += policy::step_penalty(std::ssize(places_of(leaf)), learner.data().size());
    }
    for (const Axis& axis : leaf.axes) {
      if (axis.period < 0 || program.parameters[axis.period].fixed) continue;
      ++periods;
      of_searches += policy::short_period_penalty(
          learner.scales().columns[axis.column].range / theta[axis.period], learner.data().size());
    }
  }
  const Index rows = learner.sample()->size();
  if (!trial.space->is_structural())
    return policy::kernel_penalty(trial.space->size() - steps, periods, rows) + of_searches;
  return policy::structural_penalty(std::ssize(program.outer_terms()) - steps, periods, rows) +
         of_searches -
         (heat.runs_in_time()  ? policy::structural_favor(rows)
          : counts_steps(heat) ? policy::stepping_favor
                               : 0);
}

void take_noise(Trial& trial, const Trial& from, const Learner& learner) {
  Vector theta = trial.theta();
  const Index own = theta.size() - noise_position(*trial.program());
  theta.tail(own) =
      from.theta().tail(own).cwiseMax(Vector::Unit(own, 0) * 1e-3 * learner.scales().variation);
  trial.ascent.z = trial.space->to_z(theta);
  trial.stand_ins = from.stand_ins;
}

}  // namespace

Heat::Heat(Specification unfinished)
    : specification(std::move(unfinished)),
      prepared(prepare_rows(specification, program)),
      learner(prepared.data,
              settings_for(specification, {program, prepared.data, &specification.likelihood()},
                           prepared.mean)) {}

void Heat::prepare_again() {
  prepared = prepare(specification, program->expansion.apply(specification.rows.x.values));
  learner = Learner(prepared.data, learner.settings());
}

void Heat::enter(const std::vector<ExpressionPointer>& kernels, bool selective) {
  if (learner.scales().explained) return;
  const Inputs sample = sample_inputs();
  std::vector<Trial> entered;
  for (const ExpressionPointer& kernel : kernels) {
    if (!is_allowed(learner, *kernel, sample)) continue;
    const auto bound = bind_kernel(*kernel, sample, Binding::fitted).program;
    if (!suits_slopes(*this, *bound)) continue;
    const bool has_values = std::ranges::any_of(
        bound->parameters, [](const Parameter& one) { return one.given && !one.fixed; });
    const std::optional<int> count =
        best_of(false) == nullptr && !has_values && !bound->has(&Family::is_anchored)
            ? specification.recipe.options.starts
            : 1;
    for (Trial& trial : starting_points(learner, bound, count, selective)) {
      trial.penalty = penalty_of(trial, *this, selective) + shape_penalty(*bound, sample.columns);
      if (best_of(false) != nullptr && !trial.space->is_structural()) {
        take_noise(trial, *best_of(false), learner);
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
  weigh_gaps(*this);
}

std::optional<Trial> Heat::start_from(const Expression& kernel, const Trial& other) const {
  const Inputs sample = sample_inputs();
  const bool given = specification.recipe.gp.kernel.has_value();
  if (!given && !is_allowed(learner, kernel, sample)) return std::nullopt;
  Trial trial =
      starting_points(learner, bind_kernel(kernel, sample, Binding::fitted).program, 1).front();
  trial.penalty = penalty_of(trial, *this, false) + shape_penalty(*trial.program(), sample.columns);
  take_noise(trial, other, learner);
  return trial;
}

Trial Heat::start_at(const std::shared_ptr<const Program>& bound, const Vector& theta,
                     bool selective) const {
  Trial trial{learner.space_of(bound, selective)};
  trial.ascent.z = trial.space->to_z(theta);
  if (!specification.recipe.gp.kernel) {
    trial.penalty =
        penalty_of(trial, *this, selective) + shape_penalty(*bound, sample_inputs().columns);
  }
  return trial;
}

void Heat::enter_given_kernel() {
  const std::optional<int> count = specification.recipe.options.starts;
  trials = starting_points(learner, program, count);
  starts = static_cast<int>(trials.size());
  // One start on few rows has nothing to gain from a sample.
  if (starts > 1 || (count != 1 && learner.data().size() > 2 * learner.sample()->size())) {
    learner.climb(trials, learner.sample(), "exploring");
  }
  weigh_gaps(*this);
}

void Heat::keep_best_kernel() {
  if (trials.empty()) return;
  std::erase_if(trials,
                [best = trials.front().space](const Trial& one) { return one.space != best; });
}

Inputs Heat::sample_inputs() const {
  Inputs x(learner.sample()->x, specification.rows.x.columns);
  // So that proposed terms are round on it, even where only its names tell.
  if (const std::optional<Place> place = find_place(x.columns); place && !place->on_sphere) {
    x.columns[place->east].coordinate = Coordinate::east;
    x.columns[place->north].coordinate = Coordinate::north;
    if (place->depth >= 0) x.columns[place->depth].coordinate = Coordinate::depth;
  }
  return x;
}

const Trial* Heat::best_of(bool structural) const {
  const auto found = std::ranges::find(trials, structural,
                                       [](const Trial& one) { return one.space->is_structural(); });
  return found == trials.end() ? nullptr : &*found;
}

bool Heat::is_settled() const {
  if (trials.empty() || !trials.front().space->is_structural()) return false;
  const Trial& best = trials.front();
  return runs_in_time() && learner.data().size() <= policy::most_rows_to_integrate &&
         best.space->prior_at(best.ascent.z).value > -policy::most_strain;
}

std::vector<Index> Heat::user_rows(bool of_sample) const {
  std::vector<Index> rows =
      learner.first_rows(of_sample ? learner.sample()->size() : learner.data().size());
  for (Index& row : rows) row = prepared.merging.user_row(row);
  return rows;
}

std::optional<Standing> Heat::standing() const {
  const Dataset& sample = *learner.sample();
  if (trials.empty() || sample.size() < sample.basis.cols() + 5) return std::nullopt;
  const std::vector<Index> rows = user_rows(true);
  const Trial& best = trials.front();
  Observations some = specification.rows.subset(rows);
  some.y = take_rows(specification.sound_values(), rows);
  some.facts = subset_of(specification.counted_facts(), rows);
  Specification small{
      .schema = specification.schema,
      .rows = std::move(some),
      .recipe = specification.recipe,
      .members = {{.program = best.program(),
                   .theta = best.theta(),
                   .stand_ins = best.stand_ins,
                   .settled = true}},
      .response = specification.response,
      .solver = choose_solver({best.program(), learner.sample()},
                              {.noise_free = learner.settings().solver.noise_free})};
  try {
    const Model model(std::move(small), {prepared.mean, learner.sample(), {}});
    const auto losses = [](const HeldOut& held_out) -> Vector {
      return held_out.each.crps.cwiseProduct(held_out.each.weight);
    };
    const HeldOut loo = cross_validate(model, {});
    const bool by_weight = specification.recipe.options.objective == Objective::ml;
    Standing result{best.score() - log_jacobian(model.specification(), model.prepared(), by_weight),
                    {losses(loo)},
                    loo.scores};
    if (const std::optional<CvOptions> folds = stricter_folds(model))
      result.losses.push_back(losses(cross_validate(model, *folds)));
    // The CRPS of a row with a limit of its own is no proper score.
    if (has_limits(loo.facts)) result.losses.clear();
    return result;
  } catch (const DataError&) {  // Too few rows for the mean.
    return std::nullopt;
  }
}

bool runs_in_time(const Inputs& x) {
  const Index time = find_time_column(x.columns);
  if (time < 0) return false;
  const Column& column = x.columns[time];
  const auto values = x.values.col(time);
  return column.kind == ColumnKind::time ||
         ((hint_of(column.name) == NameHint::time || is_placeholder(column.name)) &&
          values.minCoeff() >= policy::recorded_years[0] &&
          values.maxCoeff() <= policy::recorded_years[1]);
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
