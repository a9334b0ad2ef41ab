// The automatic fit, top to bottom.
//
//     screen     which columns are inputs                            screening.cpp
//     propose    columns, kernel and response, tried on a sample     proposals.cpp
//     race       the best heat's kernels, on ever more rows          race.cpp
//     steps      changes of level, on all rows                       steps.cpp
//     revise     the noise: its size row by row, and the mistakes    revision.cpp
//     weigh      the winner, its neighbours in θ and its rivals      uncertainty.cpp
//     condition  on all rows
//     join       labels that are quantities on shared sites          joining.cpp
//
// Models are compared by the rule of assess/comparison.hpp, and the thresholds are in policy.hpp.

#include "automatic/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "automatic/ellipses.hpp"
#include "automatic/joining.hpp"
#include "automatic/nothing_to_learn.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "automatic/race.hpp"
#include "automatic/responses.hpp"
#include "automatic/resumption.hpp"
#include "automatic/revision.hpp"
#include "automatic/steps.hpp"
#include "automatic/table_kernel.hpp"
#include "automatic/uncertainty.hpp"
#include "automatic/widening.hpp"
#include "kriga/error.hpp"
#include "model/gaps.hpp"
#include "model/known_slopes.hpp"
#include "model/response.hpp"

namespace kriga {
namespace {

/// A few hundred rows, whatever the table's order.
Observations some_rows(const Observations& rows) {
  if (rows.size() <= policy::counter_trial_rows) return rows;
  std::vector<Index> chosen = shuffled_rows({{rows.x.values, {}}, rows.y, {}});
  chosen.resize(policy::counter_trial_rows);
  return rows.subset(chosen);
}

Observations as_measurements(Observations rows) {
  if (const Vector& sizes = sizes_of(rows.facts); sizes.size() > 0) rows.y.array() /= sizes.array();
  return {rows.target, rows.x, rows.y, {.y_error = rows.facts.y_error}};
}

/// It goes on from `earlier`, the same function's model, unless that is null.
Heat search(const Specification* earlier, Specification specification) {
  specification.response =
      earlier != nullptr ? earlier->response : expected_response(specification);
  specification.searched_rows =
      earlier != nullptr ? earlier->searched_rows : specification.rows.size();
  Heat heat(std::move(specification));
  if (std::optional<Vector> theta = values_without_learning(heat)) {
    heat.specification.members.front().theta = std::move(*theta);
    return heat;
  }
  if (earlier != nullptr) {
    resume(heat, earlier->members);
  } else if (heat.specification.recipe.gp.kernel) {
    heat.enter_given_kernel();
  } else {
    heat = best_proposal(std::move(heat));
    stretch(heat, heat.learner.sample());
  }
  race(heat);
  find_steps(heat);
  return heat;
}

void note_codes(Specification& result) {
  if (result.recipe.gp.kernel) return;
  for (const ColumnReference& label : roles_in(*result.program()->expression).labels) {
    const Column& column = result.rows.x.columns[position_of(label, result.rows.x)];
    if (column.kind == ColumnKind::label) continue;
    result.notes.push_back({fmt::format(
        "'{}' is taken as labels: near numbers are no more alike than far ones", column.name)});
  }
}

void finish(Heat& heat) {
  const Learner& learner = heat.learner;
  const Index rows = learner.data().size();
  const std::vector<Column>& columns = heat.specification.rows.x.columns;
  const bool may_stretch = !heat.specification.recipe.gp.kernel && !heat.trials.empty() &&
                           (is_field(columns) || find_place(columns)) &&
                           learner.settings().by_likelihood() && rows > learner.sample()->size() &&
                           rows <= policy::most_rows_to_stretch;
  // An approximation may be finished by exact steps, which cost too much to take twice.
  const bool first = may_stretch && learner.is_large(heat.trials.front());
  if (first) {
    learner.climb(heat.trials, heat.prepared.data, "learning", true);
    stretch(heat, heat.prepared.data);
  }
  std::optional<std::string> note = learner.finish(heat.trials);
  if (may_stretch && !first && stretch(heat, heat.prepared.data))
    note = learner.finish(heat.trials);
  if (note) heat.specification.notes.push_back({*note});
}

void weigh(Heat& heat) {
  Specification& result = heat.specification;
  const FitOptions& options = result.recipe.options;
  const Trial& best = heat.trials.front();
  result.members = {
      {.program = best.program(), .theta = best.theta(), .stand_ins = best.stand_ins}};
  if (options.objective == Objective::map && !options.plug_in) {
    result.members = members_of(heat.learner, heat.trials, is_averaged(heat));
    widen_if_noiseless(heat.learner, best, result.members);
    doubt_places(heat, result.members);
  }
  result.learned.parameters = estimates_of(best, options.objective == Objective::map);
  result.learned.optimizer = {.objective = std::string(name_of(options.objective)),
                              .starts = heat.starts,
                              .evaluations = best.ascent.evaluations,
                              .converged = best.ascent.converged,
                              .stop = std::string(best.ascent.stop)};
}

std::shared_ptr<const Model> conditioned_on_all(Heat& heat) {
  Specification& result = heat.specification;
  if (const Index merged = result.rows.size() - heat.prepared.data->size();
      merged > 0 && result.repeats == Repeats::copies_merged) {
    result.notes.push_back(
        {.text = fmt::format(
             fmt::runtime(merged == 1 ? "{} row is an exact copy of another, and counts once"
                                      : "{} rows are exact copies of others, and count once"),
             merged),
         .warns = true});
  }
  const Problem problem{result.program(), heat.prepared.data};
  const LearnSettings& settings = heat.learner.settings();
  SolverNeeds needs = settings.solver;
  if (!problem.is_gaussian()) needs.copies = 2;  // The stand-ins take some sweeps to settle.
  needs.noise_free = lacks_noise(result, result.members.front(), *problem.data);
  const bool learned = !heat.trials.empty() && settings.by_likelihood();
  result.solver = learned && !heat.is_network() ? choose_solver_after_learning(problem, needs)
                                                : choose_solver(problem, needs);
  if (learned && heat.is_network() && result.solver.exact() &&
      heat.learner.needs_approximation(heat.trials.front()))  // With no exact steps to finish.
    result.solver.reason += "; to save time, the hyperparameters were learned approximately";
  // Without a cheap derivative of the mean, so many rows leave too little doubt to pay for it.
  if (!result.solver.abilities().sensitivity) result.members.front().root = {};
  return condition_over_gaps(std::move(result), std::move(heat.prepared));
}

std::shared_ptr<const Model> fit_function(Specification specification, const RowNamer& name_of_row,
                                          const Specification* earlier = nullptr) {
  Heat heat =
      search_and_revise(std::move(specification), std::bind_front(search, earlier), name_of_row);
  if (heat.specification.theta().size() == 0) {
    run_last_stage(heat);
    finish(heat);
    weigh(heat);
    note_codes(heat.specification);
  }
  return mixed_if_better(conditioned_on_all(heat));
}

}  // namespace

Screening screen(const Recipe& recipe, const Inputs& x, const Schema& all,
                 const Observations& fullest) {
  // Whatever solver or noise was asked for may not suit a column that is only on trial.
  const Recipe quick{.gp = {.mean = recipe.gp.mean},
                     .options = {.transform = Transform::none, .likelihood = "gaussian"}};
  const auto standing_with = [&](const std::vector<Index>& columns) {
    const Specification whole{
        .schema = all, .rows = as_measurements(some_rows(fullest)), .recipe = quick};
    return best_proposal(Heat(in_columns(whole, columns))).standing();
  };
  std::vector<std::string> spoken_of = fullest.facts.y_gradient.inputs;
  for (const auto& names : {recipe.options.increasing, recipe.options.decreasing})
    spoken_of.insert(spoken_of.end(), names.begin(), names.end());
  return screen_columns(x, all, recipe.options.keep_inputs, fullest, standing_with, spoken_of);
}

std::shared_ptr<const Model> fit_target(const Recipe& recipe, Screening screening,
                                        Observations rows, const RowNamer& name_of_row) {
  if (rows.size() == 0) throw DataError("it has no values");
  watch_constants(recipe.gp, rows.x, screening);
  rows = with_classes_settled(std::move(rows), recipe.options.likelihood);
  const Response given = given_response(recipe.options, rows);
  require_information(given, rows);
  keep_slopes_of_inputs(rows);
  Recipe settled = recipe;
  // Slopes go with no other likelihood, and with no floor.
  if (has_slopes(rows.facts)) settled.options.likelihood = given.likelihood;
  return for_each_class(std::move(rows), [&](Observations own, Index /*position*/) {
    return fit_function({.schema = screening.schema,
                         .rows = std::move(own),
                         .recipe = settled,
                         .assumptions = screening.assumptions,
                         .notes = screening.notes},
                        name_of_row);
  });
}

std::shared_ptr<const Model> refit_target(const Model& model, const Screening& screening,
                                          const RowNamer& name_of_row) {
  const Specification& fitted = model.specification();
  const std::vector<const Model*> functions = model.functions();
  if (!std::ranges::all_of(functions, can_resume, &Model::specification))
    return fit_target(fitted.recipe, screening, fitted.rows, name_of_row);
  require_information(given_response(fitted.recipe.options, fitted.rows), fitted.rows);
  return for_each_class(fitted.rows, [&](Observations own, Index k) {
    const Specification& earlier = functions[k]->specification();
    return fit_function({.schema = screening.schema,
                         .rows = std::move(own),
                         .recipe = earlier.recipe,
                         .assumptions = earlier.assumptions,
                         .notes = screening.notes,
                         .noise_shape = earlier.noise_shape,
                         .levels = earlier.levels,
                         .discounted = earlier.discounted},
                        name_of_row, &earlier);
  });
}

}  // namespace kriga
