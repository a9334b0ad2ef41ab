// The variance of a group's total is a sum of covariances over all pairs of its points. With c_ik
// the Hermite coefficients of y_i in its own normal z_i, and ρ the correlation of the z (Mehler),
//
//     Cov(y_i, y_j) = Σ_k c_ik c_jk ρ_ij^k
//
// Only the joint covariance of a block of points is asked of a solver. Small groups fill a block,
// and their sums are exact. A large one is dealt into parts that each cover it evenly, and any two
// of those make a block that estimates the sums without bias. Blocks are added until they agree.
#pragma once

#include <vector>

#include "model/model.hpp"

namespace kriga {

/// Sums over a group's points j. Each q_j is the covariance of the total with that point's part.
struct PairSums {
  /// Of the points' expected values, or of new observations.
  struct Spread {
    double variance = 0;  ///< Σ q_j
    double skew = 0;      ///< Σ q_j²/|mean_j|
    /// Each member's variance of Σ slope_j z_j, which is the total made linear.
    Vector by_member = {};
  };

  double between = 0;  ///< Σ Cov(y_i, y_j) over i ≠ j, which no noise changes.
  Spread function;
  Spread observation;
  double magnitude = 0;  ///< Σ |mean_j|
  double noise = 0;      ///< The mean variance that an observation adds, on the modelled scale.
};

struct PredictedPoints {
  const Inputs& x;
  const Prediction& prediction;
  Vector slopes;  ///< Roughly dy/dz.
};

/// For groups of at least one point each, all of which have a prediction.
std::vector<PairSums> pair_sums(const Model& model, const PredictedPoints& points,
                                const std::vector<std::vector<Index>>& groups);

}  // namespace kriga
