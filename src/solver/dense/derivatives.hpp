#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

struct CovarianceDerivatives {
  Vector pulled_back;  ///< Σ W ∘ ∂C/∂ log θ_p
  Matrix applied;      ///< Column p is (∂C/∂ log θ_p) v.
};

/// Gives tile (i, j) of the symmetric W, and may use `scratch` to hold it.
using WeightTile = std::function<ConstView(Index i, Index j, Matrix& scratch)>;

/// One sweep over the tiles of C, which are computed again. `weights` may be null, and `v` empty.
CovarianceDerivatives differentiate_covariance(const Factorization& at, const Wanted& wanted,
                                               const WeightTile& weights, const Vector& v);

}  // namespace kriga
