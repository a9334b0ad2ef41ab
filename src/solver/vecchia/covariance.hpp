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
  Covariance(const Sites& sites, TileProgram tiles, const Measurements& measurements,
             double relative_jitter, const Wanted& wanted);

  /// Of an entry of `sites.rows` about f at its site.
  double row_variance(const Sites& sites, Site site, Index entry) const {
    return white[site] + measured[sites.rows[entry]];
  }

  TileProgram kernel;
  Points points;
  double jitter;
  Vector white;  ///< What `white` terms add to each row of a site.
  PerRow measured;
  Matrix values;    ///< Pooled, one column a site.
  Vector variance;  ///< Of each pooled value about f.
  /// Of each row given the earlier ones at its site: the part of the likelihood that pooling
  /// leaves.
  LikelihoodSums repeats;

  /// Derivatives by one parameter, through the rows' variances. Empty where it moves none.
  struct Slope {
    Vector white;
    PerRow measured;
    Vector variance;
    Matrix values;  ///< Only if some site has several rows.
  };
  std::vector<Slope> slopes;  ///< One for each entry of `wanted`.

 private:
  void pool(const Sites& sites, Site site);
};

}  // namespace kriga::vecchia
