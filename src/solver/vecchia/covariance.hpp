#pragma once

#include "solver/vecchia/sites.hpp"
#include "solver/vecchia/sums.hpp"

namespace kriga::vecchia {

/// An estimate of f at one site, as the same weighted mean of each of the rows' values.
struct Pool {
  Vector values;
  double variance = 0;

  /// Takes in an independent estimate. Unlike a sum of precisions, this allows a variance of 0.
  void absorb(const Eigen::Ref<const Vector>& other, double other_variance) {
    const double gain = variance / (variance + other_variance);
    values += gain * (other - values);
    variance = gain * other_variance;
  }
};

/// The sites at one θ, each as a single observation of f. Likelihood and prediction share it.
struct Covariance {
  Covariance(const Sites& sites, TileProgram tiles, double relative_jitter, const Wanted& wanted);

  TileProgram kernel;
  Points points;
  double jitter;
  Vector own_variance;  ///< τ = noise² + white terms, which each row of a site has.
  Matrix values;        ///< Pooled, one column a site.
  Vector variance;      ///< Of each pooled value about f.
  /// Of each row given the earlier ones at its site: the part of the likelihood that pooling
  /// leaves.
  LikelihoodSums repeats;

  // Only where derivatives are wanted:
  Matrix values_by_own;            ///< ∂ values/∂τ
  Vector variance_by_own;          ///< ∂ variance/∂τ
  std::vector<Vector> own_slopes;  ///< ∂τ/∂ log θ_p for each p; empty where it is 0.

 private:
  void pool(const Sites& sites, Site site);
};

}  // namespace kriga::vecchia
