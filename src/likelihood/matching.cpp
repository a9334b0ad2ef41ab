#include "likelihood/matching.hpp"

#include <algorithm>
#include <cmath>

namespace kriga {
namespace {

/// Where a rising function is within `tolerance` of 0: by steps that double until they pass it, and
/// then by false position with the Illinois rule. With no root within reach, the last point tried.
double rising_root(const auto& function, double x, double step, int steps, double tolerance) {
  double value = function(x);
  double other = x;
  double other_value = value;
  for (; std::abs(value) > tolerance && (value < 0) == (other_value < 0); step *= 2) {
    if (steps-- == 0) return x;
    other = x;
    other_value = value;
    value = function(x -= std::copysign(step, value));
  }
  for (int tries = 0; tries < 60 && std::abs(value) > tolerance && x != other; ++tries) {
    const double next = x - value * (x - other) / (value - other_value);
    const double there = function(next);
    if ((there < 0) == (value < 0)) {
      other_value /= 2;
    } else {
      other = x;
      other_value = value;
    }
    x = next;
    value = there;
  }
  return x;
}

}  // namespace

Normal matching_normal(const Scale& scale, Normal wanted, double noise, Normal f) {
  constexpr double tolerance = 1e-7;
  if (scale.is_identity()) return wanted;
  if (scale.is_plain()) {
    const double variance =
        wanted.mean > 0 ? std::log1p(wanted.variance / wanted.mean / wanted.mean) : 0;
    return {std::log(std::max(wanted.mean, 1e-300)) - (variance + noise) / 2, variance};
  }
  const double sd = std::sqrt(wanted.variance);
  const auto center = [&] {
    const auto miss = [&](double mean) {
      return scale.moments({mean, f.variance}, noise).mean - wanted.mean;
    };
    f.mean =
        rising_root(miss, f.mean, std::sqrt(f.variance + noise) / 2 + 1e-9 * (1 + std::abs(f.mean)),
                    60, tolerance / 100 * sd + 1e-15 * std::abs(wanted.mean));
  };
  const auto excess = [&](double log_variance) {
    f.variance = std::exp(log_variance);
    center();
    return std::log((scale.moments(f, noise).function_variance + 1e-300) / wanted.variance);
  };
  if (wanted.variance > 0 && f.variance > 0) {
    // The variance may shrink without end, and grow until y is all but one of its two ends.
    const double start = std::log(f.variance);
    rising_root(excess, start, 0.25, excess(start) > 0 ? 8 : 5, tolerance);
  } else {
    f.variance = 0;
    center();
  }
  return f;
}

}  // namespace kriga
