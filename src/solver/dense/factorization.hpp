#pragma once

#include <optional>

#include "solver/dense/factor.hpp"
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
  std::shared_ptr<DenseFactor> lower;
  Matrix whitened;  ///< L⁻¹[H y]
  MeanEstimate mean;
  SlopePoints slopes = {};

  /// `storage` is a factor of the right size to write over, or null.
  static std::optional<Factorization> of(const Process& process, const Vector& theta,
                                         const Measurements& measurements, double jitter,
                                         std::shared_ptr<DenseFactor> storage = nullptr);
  /// For rows and variances that start with this one's.
  std::optional<Factorization> extended(const Process& grown, const Measurements& more) const;
  /// For this one's rows and variances, less those that are `gone`.
  std::optional<Factorization> without(const std::vector<Index>& gone, const Process& fewer,
                                       const Measurements& left) const;

  Index size() const { return rows() + slopes.size(); }
  Index rows() const { return points.size(); }
  /// What its noise adds to the variance of each observed slope.
  double slope_variance(Index slope) const;
  /// out = the covariance of all that was measured with values of f, or with its slopes.
  void fill_cross(Probes with, View out, Index node = -1) const;
  Matrix cross(Probes with, Index node = -1) const;
  double log_likelihood() const { return mean.log_likelihood(lower->log_determinant()); }
  /// L⁻ᵀ b
  Matrix unwhiten(Matrix b) const;
  /// The block of C whose top left entry is (row, column); and the same without any noise. Above
  /// the diagonal they may write anything or nothing.
  void fill_covariance(Index row, Index column, View block) const;
  void fill_prior(Index row, Index column, View block) const;
  /// An entry of C's diagonal, from the prior's.
  double with_noise(Index row, double prior) const;

 private:
  bool estimate();
};

}  // namespace kriga
