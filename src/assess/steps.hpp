#pragma once

#include "assess/changes.hpp"

namespace kriga {

/// Those of the heaviest member's added `step` terms that part some rows, in order along each.
std::vector<Step> measure_steps(const Changes& changes);

}  // namespace kriga
