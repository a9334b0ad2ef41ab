#include "design/improvement.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

/// Of a − b, for a > b.
LogExpectation log_difference(const LogExpectation& a, const LogExpectation& b) {
  const double kept = std::max(-std::expm1(b.value - a.value), 1e-14);
  return {a.value + std::log(kept), (a.by_mean - (1 - kept) * b.by_mean) / kept,
          (a.by_sd - (1 - kept) * b.by_sd) / kept};
}

LogExpectation log_above(double mean, double sd, double level) {
  if (std::isinf(level)) return {};
  const double z = (mean - level) / sd;
  const LogCurve cdf = log_normal_cdf(z);
  return {cdf.value, cdf.slope / sd, -z * cdf.slope / sd};
}

}  // namespace

// It is sd · Φ(z) · (z + φ/Φ), and in the tail that last factor is the ratio of log Φ's
// derivatives.
LogExpectation log_improvement(double mean, double sd, double level) {
  const double z = (mean - level) / sd;
  const LogCurve cdf = log_normal_cdf(z);
  const double excess = sd * (z > 0 ? z + cdf.slope : cdf.bend / cdf.slope);
  return {cdf.value + std::log(excess), 1 / excess, cdf.slope / excess};
}

LogExpectation log_chance(double mean, double sd, const Range& range) {
  if (std::isinf(range.high)) return log_above(mean, sd, range.low);
  if (std::isinf(range.low) || 2 * mean > range.low + range.high) {
    const LogExpectation mirrored = log_chance(-mean, sd, {-range.high, -range.low});
    return {mirrored.value, -mirrored.by_mean, mirrored.by_sd};
  }
  return log_difference(log_above(mean, sd, range.low), log_above(mean, sd, range.high));
}

// The part of a box below a run is a product over the goals, each a difference of two improvements.
double log_hypervolume_gain(const OpenRegion& region, const Vector& mean, const Vector& sd,
                            Vector& by_mean, Vector& by_sd) {
  const Index goals = mean.size();
  const Index boxes = region.lower.rows();
  Vector logs = Vector::Zero(boxes);
  Matrix mean_slopes(boxes, goals);
  Matrix sd_slopes(boxes, goals);
  std::vector<LogExpectation> beyond;
  for (Index k = 0; k < goals; ++k) {
    beyond.clear();
    for (const double level : region.levels[k])
      beyond.push_back(log_improvement(mean[k], sd[k], level));
    for (Index b = 0; b < boxes; ++b) {
      LogExpectation side = beyond[region.lower(b, k)];
      if (region.upper(b, k) < std::ssize(beyond))
        side = log_difference(side, beyond[region.upper(b, k)]);
      logs[b] += side.value;
      mean_slopes(b, k) = side.by_mean;
      sd_slopes(b, k) = side.by_sd;
    }
  }
  const double largest = logs.maxCoeff();
  const Vector shares = (logs.array() - largest).exp();
  by_mean = mean_slopes.transpose().lazyProduct(shares) / shares.sum();
  by_sd = sd_slopes.transpose().lazyProduct(shares) / shares.sum();
  return largest + std::log(shares.sum());
}

}  // namespace kriga::design
