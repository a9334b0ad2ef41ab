// Cross-validation from one factorisation. With P the precision of y when β is unknown, the rows I
// given all others have
//
//     covariance S = (P_II)⁻¹,    residual e = S α_I.
#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

/// The diagonal of C⁻¹, from L in n³/3 flops.
Vector inverse_diagonal(const DenseFactor& lower);

/// With the positions in C of each row's observed slopes.
Folds with_slopes(const Factorization& at, Folds folds);

/// n³/3 flops, and memory for n entries a row of the largest fold.
Moments dense_held_out(const Factorization& at, const Folds& folds, const Vector& alpha);

/// In the rows' own order L is the one-step predictor: a block's residual is L_bb z_b.
Moments dense_forward(const Factorization& at, const std::vector<Index>& starts);

struct HeldOutDensity {
  double value = 0;
  Matrix weights;  ///< ∂ value/∂C
};

/// Σ_i log N(e_i; 0, S_ii) from the whole of P. Nothing where a fold cannot be predicted.
std::optional<HeldOutDensity> held_out_density(const Matrix& precision, const Folds& folds,
                                               const Vector& alpha, bool with_weights);

}  // namespace kriga
