// The same start on the logarithm, for a target whose effects and scatter may grow with its level.

#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"

namespace kriga {

bool may_take_log(const Recipe& recipe, const Observations& rows) {
  return recipe.options.transform == Transform::automatic && recipe.gp.noise.value_or(0) == 0 &&
         rows.y_error.size() == 0 && recipe.gp.mean.kind() <= Mean::Kind::quadratic &&
         rows.y.minCoeff() > 0 && rows.y.maxCoeff() > policy::least_log_range * rows.y.minCoeff();
}

void propose_log_scale(const Heat& heat, const Enter& enter) {
  if (!may_take_log(heat.specification.recipe, heat.specification.rows)) return;
  propose_smoothness(heat, [&](std::vector<Proposal> proposals) {
    for (Proposal& proposal : proposals) proposal.scale = Transform::log;
    enter(proposals);
  });
}

}  // namespace kriga
