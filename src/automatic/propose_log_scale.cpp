// The same start on the logarithm, for a target whose effects and scatter may grow with its level.

#include "automatic/policy.hpp"
#include "automatic/proposals.hpp"

namespace kriga {

void propose_log_scale(const Heat& heat, const Enter& enter) {
  const auto& [gp, options] = heat.specification.recipe;
  const Observations& rows = heat.specification.rows;
  const bool given_in_units_of_y =
      gp.noise.value_or(0) > 0 || rows.y_error.size() > 0 || gp.mean.kind() > Mean::Kind::quadratic;
  if (options.transform != Transform::automatic || given_in_units_of_y || rows.y.minCoeff() <= 0 ||
      rows.y.maxCoeff() <= policy::least_log_range * rows.y.minCoeff()) {
    return;
  }
  propose_smoothness(heat, [&](std::vector<Proposal> proposals) {
    for (Proposal& proposal : proposals) proposal.scale = Transform::log;
    enter(proposals);
  });
}

}  // namespace kriga
