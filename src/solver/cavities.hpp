// A row's cavity is what all the other rows say of h(x)ᵀβ + f(x) there. With P = C⁻¹ − BBᵀ the
// precision of y when β is unknown, and α = P y, it has
//
//     mean = y_i − α_i/P_ii,    variance = 1/P_ii − v_i.
#pragma once

#include "numeric/blas.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// The least P_ii/C⁻¹_ii that is not rounding. Below it, the row alone determines a part of β.
constexpr double least_kept_share = 1e-12;

/// From the diagonal of C⁻¹, α and B.
Moments cavities_of(const Measurements& measurements, const Vector& precisions,
                    const ConstView& alpha, const ConstView& mean_part);

}  // namespace kriga
