// The kernel that an expert would write, found on the learner's sample.
//
// First the smoothness: one Matérn or rbf term on all numbers, joined by `category` terms for
// labels. A series is then improved by single moves in a small grammar, for as long as the log
// posterior gains more than a penalty of ½ log n a parameter, and log n more for each period that
// was searched for:
//
//     kernel = [linear] + up to two smooth terms + up to three cycles
//     cycle  = periodic | periodic · matern32 (drifting) | periodic · (bias + linear) (growing)
#pragma once

#include <vector>

#include "automatic/learner.hpp"
#include "kriga/data.hpp"

namespace kriga {

/// The candidates worth finishing, best first.
std::vector<Trial> search_kernels(Learner& learner, const std::vector<Column>& columns);

}  // namespace kriga
