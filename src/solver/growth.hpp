#pragma once

#include <cmath>

#include "kriga/matrix.hpp"

namespace kriga {

/// Whether rows have been added, but so few that what was measured of the others still holds. The
/// counts are cut into steps of 1%, so that many small growths do not add up to a large one.
inline bool is_small_growth(Index rows_before, Index rows) {
  constexpr Index fewest_rows = 5000;  // Fewer are conditioned anew in a moment.
  const auto step = [](Index count) { return std::floor(100 * std::log(count)); };
  return rows_before >= fewest_rows && rows > rows_before && step(rows) == step(rows_before);
}

}  // namespace kriga
