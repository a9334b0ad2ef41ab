// The mean's coefficients, for any solver that can whiten: with WᵀW = C⁻¹, G = W H and z = W y,
// β = (GᵀG)⁻¹Gᵀz, and its uncertainty adds R*ᵀ(GᵀG)⁻¹R* to a covariance.
#pragma once

#include <optional>

#include "numeric/blas.hpp"

namespace kriga {

struct MeanEstimate {
  Matrix factor;        ///< F, lower, with F Fᵀ = GᵀG.
  Matrix directions;    ///< Q = G F⁻ᵀ, whose columns are orthonormal.
  Vector coefficients;  ///< β
  Vector residual;      ///< z − Gβ

  /// With a column for each point, h(x) becomes F⁻¹R*, whose Gram matrix is what β's uncertainty
  /// adds.
  void to_doubt(View basis, const ConstView& whitened_cross) const;
  /// log det GᵀG
  double information() const { return 2 * factor.diagonal().array().log().sum(); }
  /// For a C of this determinant.
  double log_likelihood(double log_determinant) const;
};

/// Nothing where the rows do not determine β.
std::optional<MeanEstimate> estimate_mean(const ConstView& whitened_basis, Vector whitened_y);

/// Throws the `DataError` for a fold without which the mean cannot be estimated.
[[noreturn]] void refuse_undetermined_fold();

}  // namespace kriga
