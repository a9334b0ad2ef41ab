#pragma once

#include <optional>

#include "numeric/tiled_matrix.hpp"
#include "solver/least_squares.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// C = L Lᵀ at one θ and the mean that goes with it, which likelihood and prediction share.
struct Factorization {
  Problem problem;
  TileProgram kernel;
  Points points;
  double jitter = 0;
  TiledMatrix lower;
  Matrix whitened;  ///< L⁻¹[H y]
  MeanEstimate mean;

  /// `storage` is used if it has the right size.
  static std::optional<Factorization> of(const Problem& problem, const Vector& theta, double jitter,
                                         TiledMatrix storage = TiledMatrix());
  /// For data that starts with this one's rows.
  std::optional<Factorization> extended(const std::shared_ptr<const Dataset>& data) const;

  Index size() const { return lower.size(); }
  double log_likelihood() const;
  /// L⁻ᵀ b
  Matrix unwhiten(Matrix b) const;
  /// P b, where P = L⁻ᵀ(I − QQᵀ)L⁻¹ is the precision of y with β unknown. P y = α.
  Matrix apply_precision(Matrix b) const;

 private:
  TiledMatrix::Fill covariance() const;
  bool estimate();
};

}  // namespace kriga
