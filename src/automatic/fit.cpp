// The automatic fit, top to bottom.
//
//     screen     which columns are inputs                            screening.cpp
//     propose    columns, kernel and scale, each tried on a sample   proposals.cpp
//     race       the best heat's kernels, on ever more rows          race.cpp
//     weigh      the winner, its neighbours in θ and its rivals      uncertainty.cpp
//     condition  on all rows
//
// Models are compared by the rule of assess/comparison.hpp, and the thresholds are in policy.hpp.

#include "automatic/fit.hpp"

#include <fmt/format.h>

#include "automatic/nothing_to_learn.hpp"
#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"
#include "automatic/race.hpp"
#include "automatic/uncertainty.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

/// A few hundred rows, whatever the table's order.
Observations some_rows(const Observations& rows) {
  if (rows.size() <= policy::counter_trial_rows) return rows;
  std::vector<Index> chosen = shuffled_rows({{rows.x.values, {}}, rows.y, {}});
  chosen.resize(policy::counter_trial_rows);
  return rows.subset(chosen);
}

/// The first heat is the model that the user would expect. It holds until a rival wins against it.
Heat best_of(std::deque<Heat> heats) {
  Heat* best = &heats.front();
  std::optional<Standing> holder = heats.size() > 1 ? best->standing() : std::nullopt;
  for (std::size_t k = 1; holder && k < heats.size(); ++k) {
    std::optional<Standing> rival = heats[k].standing();
    if (!rival) continue;
    rival->score -= policy::departure_penalty;
    if (!wins(*rival, *holder)) continue;
    best = &heats[k];
    if (best->specification.transform != heats.front().specification.transform) {
      best->specification.notes.push_back({fmt::format(
          "the {} scale is modelled, since it suits the rows better (held-out NLL {:.3f} against "
          "{:.3f})",
          name_of(best->specification.transform), rival->left_out.nll, holder->left_out.nll)});
    }
    holder = std::move(rival);
  }
  return std::move(*best);
}

void weigh(Heat& heat) {
  Specification& result = heat.specification;
  const FitOptions& options = result.recipe.options;
  const Trial& best = heat.trials.front();
  result.members = {{best.program(), best.theta()}};
  if (options.objective == Objective::map && !options.plug_in) {
    result.members = members_of(heat.learner, heat.trials);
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
        {.text = fmt::format("{} rows are exact copies of others, and count once", merged),
         .warns = true});
  }
  const Problem problem{result.program(), heat.prepared.data};
  const LearnSettings& settings = heat.learner.settings();
  result.solver = !heat.trials.empty() && settings.by_likelihood()
                      ? choose_solver_after_learning(problem, settings.solver)
                      : choose_solver(problem, settings.solver);
  // Without a cheap derivative of the mean, so many rows leave too little doubt to pay for it.
  if (!result.solver.abilities().sensitivity) result.members.front().root = {};
  return std::make_shared<const Model>(std::move(result), std::move(heat.prepared));
}

}  // namespace

Screening screen(const Recipe& recipe, const Inputs& x, const Schema& all,
                 const Observations& fullest) {
  // Whatever solver or noise was asked for may not suit a column that is only on trial.
  const Recipe quick{.gp = {.mean = recipe.gp.mean}, .options = {.transform = Transform::none}};
  const auto standing_with = [&](const std::vector<Index>& columns) {
    const Specification whole{.schema = all, .rows = some_rows(fullest), .recipe = quick};
    return try_proposals(Heat(in_columns(whole, columns))).front().standing();
  };
  return screen_columns(x, all, recipe.options.keep_inputs, fullest, standing_with);
}

std::shared_ptr<const Model> fit_target(const Recipe& recipe, Screening screening,
                                        Observations rows) {
  if (rows.size() == 0) throw DataError("it has no values");
  watch_constants(recipe.gp, rows.x, screening);
  const Transform scale = recipe.options.transform;
  Heat heat({.schema = std::move(screening.schema),
             .rows = std::move(rows),
             .recipe = recipe,
             .assumptions = std::move(screening.assumptions),
             .notes = std::move(screening.notes),
             .transform = scale == Transform::automatic ? Transform::none : scale});

  if (std::optional<Vector> theta = values_without_learning(heat)) {
    heat.specification.members.front().theta = std::move(*theta);
  } else {
    if (recipe.gp.kernel) {
      heat.enter_given_kernel();
    } else {
      heat = best_of(try_proposals(std::move(heat)));
    }
    race(heat);
    weigh(heat);
  }
  return conditioned_on_all(heat);
}

}  // namespace kriga
