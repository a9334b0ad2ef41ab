// Changes of level, which are sought on all rows, since a sample cannot show where they are.
#pragma once

#include "automatic/heat.hpp"

namespace kriga {

/// Puts kernels with a `step` term first among a series' trials, if they earn that; and gives its
/// places to a `step` of the user's kernel that has none.
void find_steps(Heat& heat);

/// Gives the lighter members other plausible places for the steps that were found, and where the
/// rows are a record in time, one step more after the last of them.
void doubt_places(const Heat& heat, std::vector<Hyperparameters>& members);

}  // namespace kriga
