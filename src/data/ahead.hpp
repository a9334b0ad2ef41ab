#pragma once

#include "kriga/data.hpp"

namespace kriga {

constexpr Index most_steps_ahead = 10'000'000;

/// The `steps` points that follow each series in `x`, a series at a time. Rows are of one series if
/// they share their labels and their place; any other input must be constant in each. Throws
/// `UsageError` where some input cannot be continued, and `DataError` where there is no steady
/// step.
Inputs points_ahead(const Inputs& x, Index steps);

}  // namespace kriga
