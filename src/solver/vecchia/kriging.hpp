// g at one point, from the sites around it. With A their covariance and k theirs with the point,
// the weights are λ = A⁻¹k, and they leave the variance k** − λᵀk.
#pragma once

#include "solver/vecchia/knots.hpp"

namespace kriga::vecchia {

/// The knots, with their features at the sites.
struct Split {
  Knots knots = {};
  Matrix table = {};  ///< One column a site. Without it, each system computes those that it needs.
};

/// One thread's storage for the systems of many points in turn.
class Kriging {
 public:
  using Features = Eigen::Ref<const Vector>;

  /// With room for `extra` points beside the field's sites.
  Kriging(const Field& field, const Split& split, Index neighbors, Index extra = 0);

  /// Starts a system with the sites around a place, the nearest that come before a site, or these.
  void gather(const double* place, const Admit& admit = nullptr);
  void gather_earlier(Site site);
  void gather(std::span<const Site> sites);
  /// Adds a point at which g is known.
  void add(const Points& points, Index row, const Features& features);
  /// Its points, and after them some that do not count.
  const Points& points() const { return points_; }

  /// For many points: L with L Lᵀ = A, and the sites' ψ.
  ConstView factorize();
  auto features() const { return features_.leftCols(size_); }

  /// Of g at a point: λᵀ(the sites' [ψ; h; y]), and k** − λᵀk.
  const Pool& predict(const Points& points, Index row, const Features& features);
  const Pool& predict(Site site);
  /// The same for any functional, from what it makes of k with `points()`, of k** and of ψ.
  const Pool& predict(const Vector& cross, double prior, const Features& features);
  /// The last λ: for the sites, their sum over one value a site, and for the points that were
  /// added.
  auto weights() const { return weights_.head(std::ssize(found_)); }
  double weigh(const Vector& values) const;
  auto extra_weights() const {
    return weights_.segment(std::ssize(found_), size_ - std::ssize(found_));
  }

  /// [ψ; values] for values of the site that was last predicted.
  Vector with_features(const Eigen::Ref<const Vector>& values) const;

 private:
  void load_found();
  void set_point(Index position, const Points& points, Index row);
  void factorize(Index filled);
  const Pool& solve(double prior);

  const Field& field_;
  const Split& split_;
  Index neighbors_;
  std::vector<Neighbor> found_;
  Index size_ = 0;
  Points points_;
  Matrix features_;
  Vector diagonal_;
  Vector variances_;
  Matrix lower_;
  Vector weights_;
  Pool result_;
};

/// body(first, count) over the points, in parallel blocks of some milliseconds, with progress.
void in_kriging_blocks(Index points, Index neighbors, std::string_view stage,
                       const std::function<void(Index, Index)>& body);

}  // namespace kriga::vecchia
