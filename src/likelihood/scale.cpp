#include "likelihood/scale.hpp"

#include <cmath>
#include <limits>

#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// P(z > 0) − P(z < 0)
double lean(double mean, double variance) {
  return mean == 0 ? 0 : std::erf(mean / std::sqrt(2 * variance));
}

class OwnScale final : public Scale {
 public:
  double forward(double y) const override { return y; }
  double inverse(double z) const override { return z; }
  double stretch(double /*y*/) const override { return 1; }
  double mean(Normal z) const override { return z.mean; }
  double sd(Normal z) const override { return std::sqrt(z.variance); }
  double mean_distance(Normal a, Normal b) const override {
    const double gap = a.mean - b.mean;
    const double sd = std::sqrt(a.variance + b.variance);
    return gap * lean(gap, sd * sd) + (sd > 0 ? 2 * sd * normal_density(gap / sd) : 0);
  }
};

class LogScale final : public Scale {
 public:
  double forward(double y) const override {
    return y <= 0 ? -std::numeric_limits<double>::infinity() : std::log(y);
  }
  double inverse(double z) const override { return std::exp(z); }
  double stretch(double y) const override { return y; }
  double mean(Normal z) const override { return std::exp(z.mean + z.variance / 2); }
  double sd(Normal z) const override {
    return std::exp(z.mean + z.variance) * std::sqrt(-std::expm1(-z.variance));
  }
  // Weighting by exp(a) moves a's mean up by its variance.
  double mean_distance(Normal a, Normal b) const override {
    const double variance = a.variance + b.variance;
    return mean(a) * lean(a.mean + a.variance - b.mean, variance) +
           mean(b) * lean(b.mean + b.variance - a.mean, variance);
  }
};

}  // namespace

const Scale& scale_of(Transform transform) {
  static const OwnScale own;
  static const LogScale log;
  return transform == Transform::log ? static_cast<const Scale&>(log) : own;
}

}  // namespace kriga
