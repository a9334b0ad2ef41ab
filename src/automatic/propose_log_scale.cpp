// The same start on the logarithm, for a target whose effects and scatter may grow with its level.

#include "automatic/proposals.hpp"
#include "automatic/responses.hpp"

namespace kriga {

void propose_log_scale(const Heat& heat, const Enter& enter) {
  const std::optional<Response> logarithm = logarithm_for(heat.specification);
  if (!logarithm) return;
  if (const Trial* structural = heat.best_of(true)) {
    const ExpressionPointer kernel = rewrite_terms(*structural->kernel(), without_size);
    enter({{heat.specification.schema.positions, kernel, *logarithm}});
  }
  if (heat.is_settled()) return;
  propose_start(heat, [&](std::vector<Proposal> proposals) {
    for (Proposal& proposal : proposals) proposal.response = *logarithm;
    enter(proposals);
  });
}

}  // namespace kriga
