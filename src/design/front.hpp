// The best trade-offs among goals. Rows are runs and columns goals, and larger is better.
#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga::design {

/// The rows that no other beats in one goal and matches in the rest, best first by the first goal.
std::vector<Index> front_of(const Matrix& values);

/// What lies above a reference point and is beaten by no run, as disjoint boxes. A new run adds to
/// the hypervolume the part of them that is below it.
struct OpenRegion {
  /// Each goal's levels, ascending from the reference's. The position after the last is infinity.
  std::vector<std::vector<double>> levels;
  /// Positions among those, one row a box.
  Eigen::MatrixXi lower;
  Eigen::MatrixXi upper;
};

OpenRegion open_region(const Matrix& values, const Vector& reference);

}  // namespace kriga::design
