#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

/// ½ uᵀ P u for the columns u, from C⁻¹ and B with P = C⁻¹ − BBᵀ.
Matrix average_information(const DenseFactor& inverse, const Matrix& mean_part, const Matrix& u);
/// The same with a part for each row, for a `u` of more columns than rows.
LowRank thin_information(const DenseFactor& inverse, const Matrix& mean_part, const Matrix& u);

/// Writes a block of W's lower triangle.
void read_weights(const DenseFactor& inverse, const DerivativeWeights& weights, Index row,
                  Index column, View block);

/// One sweep over the entries of C, which are computed again. `v` may be empty.
CovarianceDerivatives differentiate_covariance(const Factorization& at, const Wanted& wanted,
                                               const DerivativeWeights& weights, const Vector& v);

}  // namespace kriga
