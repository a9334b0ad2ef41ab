#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

struct CovarianceDerivatives {
  Vector pulled_back;  ///< Σ W ∘ ∂C/∂ log θ_p
  Matrix applied;      ///< Column p is (∂C/∂ log θ_p) v.
};

/// ½ uᵀ P u for the columns u, from C⁻¹ and B with P = C⁻¹ − BBᵀ.
Matrix average_information(const TiledMatrix& inverse, const Matrix& mean_part, const Matrix& u);

Vector diagonal_entries(const TiledMatrix& matrix);

/// Writes a block of the symmetric W.
using WeightBlocks = TiledMatrix::Fill;

/// W = ∂ log p/∂C = ½ (AAᵀ − t C⁻¹), for A = C⁻¹Y of t targets.
WeightBlocks likelihood_weights(const TiledMatrix& inverse, const Matrix& alpha);

/// One sweep over the tiles of C, which are computed again. `weights` may be null, and `v` empty.
CovarianceDerivatives differentiate_covariance(const Factorization& at, const Wanted& wanted,
                                               const WeightBlocks& weights, const Vector& v);

}  // namespace kriga
