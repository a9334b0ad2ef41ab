// The odds with which a table's kernels are averaged.
//
// None is the true one, so the difference of two log posteriors would come out otherwise on other
// rows, by about the root of Σ ((mean − mean')/sd)² over the rows' held-out predictions. It counts
// in that unit. So a kernel that predicts much as the best does has a say only if it is nearly as
// likely, and one that sees the table in another way keeps a say though it is far less likely.
#pragma once

#include <vector>

#include "learn/learner.hpp"

namespace kriga {

/// Of each trial against the first; 0 where it is not worth its share of the work.
std::vector<double> tempered_odds(const Learner& learner, const std::vector<Trial>& trials);

}  // namespace kriga
