// f at one point, from the sites around it. With A their covariance, k theirs with the point, and
// weights λ = A⁻¹k, the mean is hᵀβ + λᵀ(y − Hβ) and the variance k** − λᵀk + |F⁻¹(h − Hᵀλ)|².
#pragma once

#include "solver/vecchia/covariance.hpp"
#include "solver/vecchia/geometry.hpp"
#include "solver/vecchia/site_index.hpp"

namespace kriga::vecchia {

/// All that conditioning leaves, whatever the number of neighbours that predictions take.
struct Field {
  std::shared_ptr<const Sites> sites;
  Covariance covariance;
  Geometry geometry;
  SiteIndex index;
  MeanFit mean;
  double log_likelihood = 0;

  Vector coefficients() const;
  /// F⁻¹ times a part of the basis: its squared norm is the variance that β's uncertainty gives it.
  Vector doubt(Vector basis) const;
};

/// One thread's storage for the systems of many points in turn.
class Kriging {
 public:
  /// With room for `extra` points beside the field's sites.
  Kriging(const Field& field, Index neighbors, Index extra = 0);

  /// Starts a system with the sites around a place.
  void gather(const double* place, const Admit& admit = nullptr);
  /// Adds a point at which f is known.
  void add(const Points& points, Index row) { add(points, row, 0); }
  /// Its points, and after them some that do not count.
  const Points& points() const { return points_; }

  /// Of f at a point: λᵀ(the sites' values), and k** − λᵀk.
  const Pool& predict(const Points& points, Index row);
  /// The same for any functional of f, from its covariance with `points()` and its prior variance.
  const Pool& predict(const Vector& cross, double prior);
  /// The last λ, for the points that were added to the sites.
  auto extra_weights() const {
    return weights_.segment(std::ssize(found_), size_ - std::ssize(found_));
  }

 private:
  void add(const Points& points, Index row, double variance);
  void factorize(Index filled);
  const Pool& solve(double prior);

  const Field& field_;
  Index neighbors_;
  std::vector<Neighbor> found_;
  Index size_ = 0;
  Points points_;
  Vector diagonal_;
  Vector variances_;
  Matrix lower_;
  Vector weights_;
  Pool result_;
};

/// Predictions with β's part kept apart, one entry or column a point.
struct Kriged {
  Kriged(const Field& field, Index size);

  Moments given_mean;
  Matrix doubts;

  void set(const Field& field, Index point, const Vector& basis, const Pool& pool);
  Moments moments() const;
};

Kriged krige(const Field& field, Index neighbors, const Rows& rows);
Kriged krige_slopes(const Field& field, Index neighbors, const Rows& rows, const Rows& direction);

/// body(first, count) over the points, in parallel blocks of some milliseconds, with progress.
void in_kriging_blocks(Index points, Index neighbors, std::string_view stage,
                       const std::function<void(Index, Index)>& body);

}  // namespace kriga::vecchia
