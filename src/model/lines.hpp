// Lines across the inputs, along which an effect that is said to be monotone is watched.
#pragma once

#include <vector>

#include "model/specification.hpp"

namespace kriga {

struct MonotoneEffect {
  Index column = 0;
  bool rises = true;
};

/// Those that the options name. Throws `UsageError` for a column that is no input, holds labels or
/// is named twice.
std::vector<MonotoneEffect> monotone_effects(const FitOptions& options,
                                             const std::vector<Column>& columns);

/// Lines of as many points each, in the order in which the function must not fall.
struct Lines {
  Matrix points;
  Index length = 0;

  Index count() const { return points.rows() / length; }
};

/// Of about so many points in all, through the rows and over the column's values. With `beyond`,
/// they also pass between the rows, and run on past both ends.
Lines lines_along(const Specification& specification, MonotoneEffect effect, Index points,
                  bool beyond);

}  // namespace kriga
