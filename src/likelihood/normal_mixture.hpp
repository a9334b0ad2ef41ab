// A weighted sum of normals, with its parts side by side in SIMD lanes.
#pragma once

#include "numeric/statistics.hpp"

namespace kriga {

struct MixtureSums {
  double tail = 0;
  double density = 0;
  double slope = 0;  ///< Of the density.
};

/// Made once, and then `set` for one point after another.
class NormalMixture {
 public:
  explicit NormalMixture(const Vector& weights);

  Index size() const { return size_; }
  void set(Index part, double mean, double sd) {
    means_[part] = mean;
    sds_[part] = sd;
  }

  /// The probability below z, or for a `side` of 1 above it.
  double tail(double z, int side) const;
  double log_density(double z) const;
  /// The value that has the probability Φ(score) below it. The search begins at `start`.
  double quantile(double score, double start) const;

 private:
  MixtureSums sums(double z, int side) const;

  Index size_;
  Eigen::ArrayXd weights_, means_, sds_;  ///< Padded to whole lanes, with no weight.
};

/// `count` is a multiple of `lane_padding`.
MixtureSums sum_normals(const double* weights, const double* means, const double* sds, Index count,
                        double z, double side);

}  // namespace kriga
