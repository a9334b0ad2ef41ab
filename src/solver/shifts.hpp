// What the rows say of a lasting shift, for every place along one column at once.
//
// With P the precision of y when β is unknown, and h_i the column that is 1 from the ith row in
// order on, a shift of free size takes (h_iᵀP y)²/h_iᵀP h_i from the misfit yᵀP y. Several together
// need the overlaps h_iᵀP h_j too.
#pragma once

#include <functional>
#include <optional>

#include "solver/solver.hpp"

namespace kriga {

struct ShiftEvidence {
  Vector pulls;         ///< h_iᵀP y
  Vector informations;  ///< h_iᵀP h_i
  double misfit = 0;
  double log_likelihood = 0;
  std::function<Vector(Index j)> overlaps;
};

/// `order` sorts the rows by the column. It takes linear time where the state-space solver runs
/// along that column, and otherwise cubic. Nothing where that is too long, or C is singular.
std::optional<ShiftEvidence> weigh_shifts(const Process& process, const Vector& theta,
                                          const Measurements& measurements, Index column,
                                          const std::vector<Index>& order);

}  // namespace kriga
