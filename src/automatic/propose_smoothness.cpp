// One term on all numbers, from rough to smooth: what every table starts with.

#include "automatic/grammar.hpp"
#include "automatic/proposals.hpp"

namespace kriga {

void propose_smoothness(const Heat& heat, const Enter& enter) {
  enter(proposals_in(heat, Grammar(heat.specification.rows.x.columns).smoothness_choices()));
}

}  // namespace kriga
