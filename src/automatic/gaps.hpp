// What the automatic fit does about missing inputs; the method is in model/gaps.hpp.
#pragma once

#include "automatic/heat.hpp"
#include "automatic/screening.hpp"

namespace kriga {

/// As `screen`, for inputs that may have gaps. It also sets aside those that are nearly all empty.
Screening screen_with_gaps(const Recipe& recipe, const Inputs& x, const Schema& all,
                           const Observations& fullest);

/// Once in a heat, after its first climb: takes the variances of the rows with gaps from the best
/// trial on the sample, and climbs again with them.
void weigh_gaps(Heat& heat);

}  // namespace kriga
