#pragma once

#include "automatic/heat.hpp"

namespace kriga {

/// θ where there is nothing to learn: all values are fixed, there is one row, or the mean fits
/// every row. That is noted. Throws `DataError` where there is something, but the rows cannot teach
/// it.
std::optional<Vector> values_without_learning(Heat& heat);

}  // namespace kriga
