// The scale on which y is modelled: z = forward(y) is the function plus noise. For a count it is
// the link, and y stands for the expected count a trial, or a unit of exposure.
#pragma once

#include <cmath>
#include <vector>

#include "kriga/observation.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

struct Curve;

/// Of y = inverse(f + noise), where both are normal.
struct ScaledMoments {
  double mean = 0;
  double variance = 0;
  double function_variance = 0;  ///< Of `Scale::function`.
};

/// y = inverse(z), for a normal z, in the orthonormal Hermite polynomials of z.
struct HermiteSeries {
  static constexpr int terms = 5;
  double mean = 0;
  double variance = 0;
  /// From degree 1. The little that lies beyond `terms` is counted with the degree after next.
  Eigen::Array<double, 1, terms + 1> coefficients = {};
};

class Scale {
 public:
  explicit Scale(const Response& response = {});

  /// Rising, and infinite for a value beyond all that the transform takes.
  double forward(double y) const;
  /// Within the range.
  double inverse(double z) const;
  /// dy/dz at y, without regard to the range.
  double stretch(double y) const;
  /// The variance on this scale of an error bar at y.
  double error_variance(double y, double error) const;

  /// Whether z is y.
  bool is_identity() const;
  /// The identity or the logarithm, everywhere. Then `mean_distance` has a closed form.
  bool is_plain() const { return plain_; }
  /// E|inverse(a) − inverse(b)|, for independent a and b.
  double mean_distance(Normal a, Normal b) const;

  ScaledMoments moments(Normal f, double noise) const;
  /// y's expected value given f.
  double expected(double f, double noise) const { return moments({f, 0}, noise).mean; }
  /// What f stands for in the units of y: that expected value, but for the plain logarithm of a
  /// measurement exp f, the median.
  double function(double f, double noise) const;
  /// `expected` over `function`.
  double expected_over_function(double noise) const { return by_median_ ? std::exp(noise / 2) : 1; }
  /// For a variance above 0.
  HermiteSeries series(Normal z) const;
  /// The z at which `inverse` has a corner, or turns sharply. Ascending.
  const std::vector<double>& corners() const { return corners_; }

 private:
  /// y as the curve takes it: mirrored, or as a share of the range.
  double reduced(double y) const { return (y - origin_) / unit_; }
  ScaledMoments integrate(Normal z, double share) const;

  const Curve* curve_;
  double origin_ = 0;
  double unit_ = 1;
  double sign_ = 1;
  Range range_;
  Range curved_;    ///< Of the reduced y,
  Range curved_z_;  ///< and of the curve's values there.
  std::vector<double> corners_;
  bool plain_;
  bool by_median_;
};

}  // namespace kriga
