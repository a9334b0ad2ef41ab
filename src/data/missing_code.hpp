// Loggers and archives write a number such as -999 where they have no value.
#pragma once

#include <optional>
#include <span>

namespace kriga {

/// One of `values` that has the look of such a code and lies far beyond the rest; NaN and infinity
/// are passed over. The `known` values are other measurements of the same thing, and the `real`
/// ones are vouched for: neither is ever a code.
///
/// It takes a few passes, unless one of the outermost values has that look.
std::optional<double> find_missing_code(std::span<const double> values,
                                        std::span<const double> known,
                                        std::span<const double> real);

}  // namespace kriga
