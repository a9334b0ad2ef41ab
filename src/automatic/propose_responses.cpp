// Other likelihoods and scales, each with one climb from the lengths and periods of the best
// kernel.

#include "automatic/proposals.hpp"
#include "automatic/responses.hpp"

namespace kriga {

void propose_responses(const Heat& heat, const Enter& enter) {
  if (heat.trials.empty()) return;
  const ExpressionPointer kernel = rewrite_terms(*heat.trials.front().kernel(), without_size);
  std::vector<Proposal> proposals;
  for (Response& response : other_responses(heat.specification)) {
    // A sample has too few near rows to show that counts scatter no more than Poisson's.
    if (response.likelihood == "poisson" &&
        heat.learner.sample()->size() < heat.learner.data().size())
      continue;
    proposals.push_back({heat.specification.schema.positions, kernel, std::move(response)});
  }
  enter(proposals);
}

}  // namespace kriga
