// The posterior of f at many points together, about its mean and for a known trend. The points are
// put in a maximin order of their own, and each is conditioned on the sites around it and on the
// nearest points before it:
//
//     d_j = Σ_k B_jk d_k + s_j ε_j,    so that    Cov d = (I − B)⁻¹ diag(s²) (I − B)⁻ᵀ
#pragma once

#include "numeric/random.hpp"
#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

class Joint {
 public:
  /// For at least one point, each with `links` earlier ones.
  Joint(const Predictor& predictor, Index links, const Matrix& x);

  /// One a column.
  Matrix draw(Index count, Random& random) const;
  /// With its correlations, and these variances.
  Matrix covariance(const Vector& variances) const;

 private:
  /// Each row v ← (I − B)⁻¹v
  void propagate(View rows) const;

  std::vector<Site> sites_of_points_;
  Graph graph_;     ///< In maximin order.
  Matrix weights_;  ///< B's entries, one column for each of the graph's sites.
  Vector sds_;      ///< s, by site.
};

}  // namespace kriga::vecchia
