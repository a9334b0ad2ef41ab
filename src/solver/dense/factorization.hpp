#pragma once

#include <optional>

#include "numeric/tiled_matrix.hpp"
#include "solver/least_squares.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// C = L Lᵀ at one θ and the mean that goes with it, which likelihood and prediction share.
struct Factorization {
  Process process;
  Measurements measurements;
  TileProgram kernel;
  Points points;
  double jitter = 0;
  TiledMatrix lower;
  Matrix whitened;  ///< L⁻¹[H y]
  MeanEstimate mean;

  /// `storage` is used if it has the right size.
  static std::optional<Factorization> of(const Process& process, const Vector& theta,
                                         const Measurements& measurements, double jitter,
                                         TiledMatrix storage = TiledMatrix());
  /// For rows and variances that start with this one's.
  std::optional<Factorization> extended(const Process& grown, const Measurements& more) const;

  Index size() const { return lower.size(); }
  double log_likelihood() const { return mean.log_likelihood(lower.log_determinant()); }
  /// L⁻ᵀ b
  Matrix unwhiten(Matrix b) const;
  /// C
  TiledMatrix::Fill covariance() const;

 private:
  bool estimate();
};

}  // namespace kriga
