#include "automatic/gaps.hpp"

#include <fmt/format.h>

#include "automatic/fit.hpp"
#include "automatic/policy.hpp"
#include "kriga/error.hpp"
#include "model/gap_offsets.hpp"
#include "model/gaps.hpp"

namespace kriga {

Screening screen_with_gaps(const Recipe& recipe, const Inputs& x, const Schema& all,
                           const Observations& fullest) {
  if (!x.values.hasNaN()) return screen(recipe, x, all, fullest);
  const Eigen::ArrayXd known = (!fullest.x.values.array().isNaN()).colwise().count().cast<double>();
  if (known.maxCoeff() == 0) throw DataError("no row has both a target and an input");
  const double least =
      recipe.options.keep_inputs ? 0 : policy::least_known_share * known.maxCoeff();
  const std::vector<Index> usable = where(known > least);

  Inputs placed = select_columns(x, usable);
  const InputLaw law(placed);
  placed.values = law.centers(placed.values);
  Observations rows = fullest;
  rows.x = select_columns(rows.x, usable);
  rows.x.values = law.centers(rows.x.values);
  Screening result = screen(recipe, placed, schema_of(placed), rows);

  Schema& schema = result.schema;
  schema.named = all.named;
  schema.given_width = all.given_width;
  for (auto* positions : {&schema.positions, &schema.optional_positions, &result.identifiers}) {
    for (Index& j : *positions) j = usable[j];
  }
  for (const Index j : where(known <= least)) {
    const std::string& name = x.columns[j].name;
    result.notes.push_back(
        {known[j] == 0 ? fmt::format("'{}' is missing in every row, and is not used", name)
                       : fmt::format("'{}' is known in only {} of {} rows, and is not used; --x or "
                                     "keep_inputs would keep it",
                                     name, known[j], fullest.size()),
         name, true});
  }
  return result;
}

void weigh_gaps(Heat& heat) {
  Observations& rows = heat.specification.rows;
  if (rows.gaps.variance.size() > 0 || heat.trials.empty() || rows.gap_shares().size() == 0) return;
  if (heat.trials.front().rows == 0)
    heat.learner.climb(heat.trials, heat.learner.sample(), "exploring");
  const Inputs given = rows.given_inputs();
  const InputLaw law(given);
  for (int pass = 0; pass < policy::gap_passes && !heat.trials.empty(); ++pass) {
    const Trial& best = heat.trials.front();
    const Problem problem = heat.learner.problem(best, heat.learner.sample());
    const SolverPlan plan =
        choose_solver(problem, {.noise_free = heat.learner.settings().solver.noise_free});
    const Member member({.program = best.program(),
                         .theta = best.theta(),
                         .stand_ins = best.stand_ins,
                         .settled = true},
                        problem.data, *problem.likelihood, plan);
    const GapEffects effects = over_fitted_gaps(
        law, given.values, rows.x.values, member.conditioned(), *heat.program, heat.prepared.mean);
    const Vector offsets = offsets_at(find_gap_offsets(member, rows, heat.user_rows(true)), given);
    // A shift would change the values by which heats share their sample, so it counts as scatter.
    // The offsets are then of the whole shift.
    rows.gaps.variance = effects.variance + effects.shift.cwiseAbs2().cwiseMax(offsets.cwiseAbs2());
    heat.prepare_again();
    heat.learner.climb(heat.trials, heat.learner.sample(), "exploring");
  }
}

}  // namespace kriga
