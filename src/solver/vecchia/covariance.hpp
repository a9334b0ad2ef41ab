#pragma once

#include <span>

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
  void absorb(const Pool& other) { absorb(other.values, other.variance); }
};

/// The sites at one θ, each as a single observation of f. Likelihood and prediction share it.
struct Covariance {
  Covariance(const Sites& sites, TileProgram tiles, const Measurements& measurements,
             double relative_jitter, const Wanted& wanted);

  /// Of an entry of `sites.rows` about f at its site.
  double row_variance(const Sites& sites, Site site, Index entry) const {
    return white[site] + measured[sites.rows[entry]];
  }

  Points points_at(std::span<const Site> sites) const;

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

/// Takes each row of a site in turn, with what all the others say of f there.
class RowsLeftOut {
 public:
  /// use(entry, pool) for each entry of the site. `before` starts as what the other sites say. Any
  /// values that it has ahead of the rows' [h; y] are `shared` by the rows.
  void visit(const Sites& sites, const Covariance& covariance, Site site, Pool& before,
             const auto& use, const Vector& shared = {}) {
    const Index first = sites.starts[site];
    const Index count = sites.starts[site + 1] - first;
    const auto row = [&](Index k) -> const Pool& {
      row_.values.resize(before.values.size());
      row_.values << shared, sites.values.col(first + k);
      row_.variance = covariance.row_variance(sites, site, first + k);
      return row_;
    };
    if (std::ssize(from_) < count) from_.resize(count);
    for (Index k = count - 1; k > 0; --k) {
      from_[k] = row(k);
      if (k + 1 < count) from_[k].absorb(from_[k + 1]);
    }
    for (Index k = 0; k + 1 < count; ++k) {
      from_[k + 1].absorb(before);
      use(first + k, from_[k + 1]);
      before.absorb(row(k));
    }
    use(first + count - 1, before);
  }

 private:
  Pool row_;
  std::vector<Pool> from_;  ///< Entry k pools the rows from the kth on.
};

}  // namespace kriga::vecchia
