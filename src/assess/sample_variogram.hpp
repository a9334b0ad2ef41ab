// Matheron's estimator: for the pairs of rows in each class of distance and direction,
//
//     γ = Σ w ((z − z')² − v − v')/2 / Σ w,    w = 1/(s + (v + v')/2)²
//
// where v is a variance that is known to be the row's own, and s that of the rest. With no such
// variances it is half the mean squared difference, as in gstat's `variogram`. Where z is itself an
// estimate, the square is replaced by its expected value.
#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

struct SpatialValues {
  Matrix points;  ///< As `ground_points` gives them.
  bool on_sphere = false;
  Vector values;
  std::vector<Index> layers = {};  ///< Only rows of one layer, such as a date, pair. May be empty.
  Vector own_variance = {};        ///< v, or empty.
  double common_variance = 1;      ///< s
  Matrix doubt = {};  ///< The covariance of the values about their estimates, or empty.
};

struct Lags {
  double cutoff = 1;
  Index classes = 15;  ///< Of equal width, each with its upper end.
  /// Of the first direction, in degrees clockwise from north. Each pair counts for the nearest.
  double azimuth = 0;
  Index directions = 4;
  /// Past so many pairs a random sample is taken, so that the time is that of sorting the rows.
  double most_pairs = 2e6;

  /// From 0 to 180.
  double azimuth_of(Index direction) const;
};

struct Lag {
  double distance = 0;  ///< The mean, weighted as the pairs are.
  double semivariance = 0;
  Index pairs = 0;
};

/// Classes without a pair are left out. Rows at one spot make a class of their own, of no
/// direction.
struct SampleVariogram {
  std::vector<Lag> all;
  std::vector<std::vector<Lag>> by_direction;
  bool is_sampled = false;
};

SampleVariogram sample_variogram(const SpatialValues& rows, const Lags& lags);

}  // namespace kriga
