// The least change to a posterior mean that makes some of its differences large enough.
//
// With Σ a posterior covariance and D the differences, the nearest function that has them is
//
//     mean + Σ(·, D) w,    where w ≥ 0 minimises ½ wᵀ Σ(D, D) w − wᵀ shortfall.
//
// That is a projection on a convex set, so in Σ's metric it is nearer to every function of the set
// than the mean was. The mean of the truncated posterior, which expectation propagation gives
// (Riihimäki and Vehtari 2010), is not: it tilts every flat stretch, and narrows the intervals
// there.
#pragma once

#include <vector>

#include "solver/dense/factorization.hpp"

namespace kriga {

class Shift {
 public:
  /// Before any `press`: Σ gains this posterior's covariance.
  void add_to_metric(Factorization posterior) { parts_.push_back({std::move(posterior)}); }

  /// Moves on towards the shift that raises each difference, the second of its two `ends` less the
  /// first, by at least its shortfall. The first differences are those that the last call
  /// returned: the ones that hold it back.
  std::vector<Index> press(const Rows& ends, Vector shortfall);

  Vector at(const Rows& rows) const;
  /// Its derivative as the rows move along `direction`.
  Vector slope(const Rows& rows, const Rows& direction) const;

 private:
  /// It adds K(·, ends) `on_ends_` + K(·, X) alpha + hᵀ beta to the shift.
  struct Part {
    Factorization at;
    Points ends = {};
    Vector alpha = {};
    Vector beta = {};
  };

  std::vector<Part> parts_;
  Vector pressure_;  ///< w
  Vector on_ends_;
};

}  // namespace kriga
