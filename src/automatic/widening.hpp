// Where rows have next to no noise, an interval is all the kernel's word. A simulator is seldom
// equally smooth everywhere, so that its errors have heavier tails than the kernel says, and no
// noise takes up the difference. The leave-one-out errors show by how much.
#pragma once

#include <vector>

#include "learn/learner.hpp"
#include "model/member.hpp"

namespace kriga {

/// Raises the members' inflation until the best trial's intervals hold their share of the rows.
void widen_if_noiseless(const Learner& learner, const Trial& best,
                        std::vector<Hyperparameters>& members);

}  // namespace kriga
