// Expectations under normal beliefs, as logarithms that stay accurate and keep their slopes however
// small the chance is (Ament et al. 2023).
#pragma once

#include "design/front.hpp"
#include "kriga/observation.hpp"

namespace kriga::design {

/// A logarithm, and its derivatives by a normal's mean and sd.
struct LogExpectation {
  double value = 0;
  double by_mean = 0;
  double by_sd = 0;
};

/// E max(y − level, 0)
LogExpectation log_improvement(double mean, double sd, double level);
/// P(y is in the range)
LogExpectation log_chance(double mean, double sd, const Range& range);

/// The hypervolume that a run adds, for independent goals. The derivatives have an entry a goal.
double log_hypervolume_gain(const OpenRegion& region, const Vector& mean, const Vector& sd,
                            Vector& by_mean, Vector& by_sd);

}  // namespace kriga::design
