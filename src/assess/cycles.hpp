#pragma once

#include "assess/changes.hpp"

namespace kriga {

/// Each period of the heaviest member. Its size is between two phases that the rows have, and is
/// the average over its turns.
std::vector<Cycle> find_cycles(const Changes& changes);

}  // namespace kriga
