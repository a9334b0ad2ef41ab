// An axis that shows an input as the kernel sees it, lettered in the input's own units.
#pragma once

#include "kernel/warp.hpp"
#include "kriga/posterior.hpp"
#include "report/marks.hpp"
#include "report/ticks.hpp"

namespace kriga::report {

/// That of the first term which warps the column; or none.
Warp warp_of(const Posterior& model, Index column);
/// Values that lie evenly on the axis over `range`, and this share of it beyond each end.
Vector evenly_over(const Range& range, Index count, const Warp& warp, double padding = 0);
/// Round values of the input. `axis` and the ticks' places are warped.
std::vector<Tick> warped_ticks(const Range& axis, int most, const Warp& warp);

}  // namespace kriga::report
