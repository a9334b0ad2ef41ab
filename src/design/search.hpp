// Finds where a function of points is high: many are scored, near the best runs and all over the
// space, and the best climb side by side so that each step is one batch.
#pragma once

#include <functional>

#include "design/space.hpp"

namespace kriga::design {

/// Values at the rows of `points`, and their gradients unless that is null.
using Worth = std::function<Vector(const Matrix& points, Matrix* gradient)>;

struct Scored {
  Matrix points;
  Vector values;
};

/// In blocks, so that any number fit in memory.
Scored score(const Worth& worth, Matrix points);

/// Every point that was scored and can be run, so that the caller may pass some over.
Scored search(const Worth& worth, const Space& space, const Matrix& leaders, Random& random);

}  // namespace kriga::design
