// The likelihood is a sum of conditional densities, each with a variance s² and a whitened vector
// z = (values − their prediction)/s. With γ = (β₀ − β, 1):
//
//     log p = −½ Σ [log 2π s² + (zᵀγ)²],    ∂ log p/∂ log θ_p = γᵀ Q_p γ − ½ Σ ∂ log s²/∂ log θ_p
//
// None of the sums needs β, so one pass is enough, and those of any two sets of rows add up.
#pragma once

#include <optional>

#include "solver/solver.hpp"

namespace kriga::vecchia {

struct MeanFit {
  Vector contrast;  ///< γ, which turns a column of values into its residual.
  Matrix factor;    ///< F, lower, with F Fᵀ = HᵀC⁻¹H.
};

struct LikelihoodSums {
  /// For `width` values a row.
  LikelihoodSums(Index width, Index parameters);

  bool ok = true;
  Index count = 0;
  double log_variances = 0;
  Matrix gram;         ///< Σ z zᵀ
  Vector traces;       ///< Σ ∂ log s²/∂ log θ
  Matrix quadratics;   ///< Each Q_p, side by side.
  Matrix information;  ///< Fisher's; its lower triangle.

  auto quadratic(Index p) { return quadratics.middleCols(p * gram.cols(), gram.cols()); }
  LikelihoodSums& operator+=(const LikelihoodSums& other);

  /// Nothing where a factorisation failed, or the rows do not determine β.
  std::optional<MeanFit> fit_mean() const;
  Evaluation evaluation(const MeanFit& mean) const;
};

}  // namespace kriga::vecchia
