// Loggers and archives write a number such as -999 where they have no value.
#pragma once

#include <optional>
#include <span>

namespace kriga {

/// One of `values` that has the look of such a code and lies far beyond the rest; NaN is passed
/// over. The `known` values are other measurements of the same thing, and the `real` ones are
/// vouched for: neither is ever a code.
///
/// It takes one pass, unless the least or the greatest value has that look.
std::optional<double> find_missing_code(std::span<const double> values,
                                        std::span<const double> known,
                                        std::span<const double> real);

}  // namespace kriga
