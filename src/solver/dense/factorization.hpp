#pragma once

#include <optional>

#include "kernel/slope_blocks.hpp"
#include "numeric/tiled_matrix.hpp"
#include "solver/least_squares.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// C = L Lᵀ at one θ and the mean that goes with it, which likelihood and prediction share. C is of
/// the rows, and after them of any slopes that were observed there.
struct Factorization {
  Process process;
  Measurements measurements;
  TileProgram kernel;
  Points points;
  double jitter = 0;
  TiledMatrix lower;
  Matrix whitened;  ///< L⁻¹[H y]
  MeanEstimate mean;
  SlopePoints slopes = {};

  /// `storage` is used if it has the right size.
  static std::optional<Factorization> of(const Process& process, const Vector& theta,
                                         const Measurements& measurements, double jitter,
                                         TiledMatrix storage = TiledMatrix());
  /// For rows and variances that start with this one's.
  std::optional<Factorization> extended(const Process& grown, const Measurements& more) const;
  /// For this one's rows and variances, less those that are `gone`.
  std::optional<Factorization> without(const std::vector<Index>& gone, const Process& fewer,
                                       const Measurements& left) const;

  Index size() const { return lower.size(); }
  Index rows() const { return points.size(); }
  /// What its noise adds to the variance of each observed slope.
  double slope_variance(Index slope) const;
  /// out = the covariance of all that was measured with values of f, or with its slopes.
  void fill_cross(Probes with, View out, Index node = -1) const;
  Matrix cross(Probes with, Index node = -1) const;
  double log_likelihood() const { return mean.log_likelihood(lower.log_determinant()); }
  /// L⁻ᵀ b
  Matrix unwhiten(Matrix b) const;
  /// C
  TiledMatrix::Fill covariance() const;

 private:
  bool estimate();
};

}  // namespace kriga
