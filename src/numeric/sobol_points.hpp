// Sobol's points, with Owen's scrambling: each is uniform in the unit cube, and together they fill
// it so evenly that averages over them converge faster than over random ones.
#pragma once

#include "numeric/random.hpp"

namespace kriga {

/// One row a point. They are most even where the count is a power of two.
Matrix sobol_points(Index count, Index dimensions, Random& random);

}  // namespace kriga
