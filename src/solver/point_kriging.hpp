// The exact posterior at one point at a time, in storage that is allocated once.
#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

class PointKriging {
 public:
  /// With the least jitter from this one up that works.
  PointKriging(const Process& process, const Vector& theta, const Measurements& measurements,
               double jitter);

  Matrix x;      ///< The point, 1 × d, for the caller to set.
  Vector basis;  ///< h(x), likewise.

  /// Of h(x)ᵀβ + f(x).
  double mean();
  /// Once after each `mean`: its variance, and what `white` terms add for an observation.
  std::pair<double, double> variances();

 private:
  double prior_variance(Role role);

  Factorization at_;
  Vector alpha_;
  Points point_;
  Vector cross_;  ///< k*
};

}  // namespace kriga
