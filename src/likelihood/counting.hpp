// The tilt of a count, by quadrature over u = f + noise.
//
// A count is at most k exactly where u lies below a random threshold, whose density is
// −∂P(y ≤ k | u)/∂u. That is log-concave and elementary for each count here, so that a tail needs
// no incomplete gamma or beta function, and no more work than a single probability.
#pragma once

#include <limits>

#include "likelihood/likelihood.hpp"
#include "numeric/quadrature.hpp"

namespace kriga {

struct CountCurve : LogCurve {
  double by_shape = 0;
};

/// `mass` gives the `CountCurve` of P(y = reading | u), and `guess` is where it peaks.
Tilt tilt_by_mass(const auto& mass, Normal guess, Normal cavity, const Scatter& scatter) {
  const double variance = std::max(cavity.variance + scatter.noise + scatter.bar, 1e-12);
  const double start =
      cavity.mean + (guess.mean - cavity.mean) * variance / (variance + guess.variance);
  const auto product = [&](double u) {
    CountCurve curve = mass(u);
    const double pull = (cavity.mean - u) / variance;
    curve.value += pull * (u - cavity.mean) / 2;
    curve.slope += pull;
    curve.bend += 1 / variance;
    return curve;
  };
  Eigen::Array<double, 6, 1> sums = Eigen::Array<double, 6, 1>::Zero();
  const double top =
      integrate_log_concave(product, start, [&](double u, const CountCurve& curve, double weight) {
        const double pull = curve.slope + (u - cavity.mean) / variance;
        const double shift = u - start;
        sums +=
            weight * decltype(sums){1, shift, shift * shift, pull, shift * pull, curve.by_shape};
      });
  const double log_mass = top + std::log(sums[0]) + log_normal_density(0, variance);
  sums /= sums[0];
  // By Stein's lemma the precision gained is the slope of the regression of −pull on u. Unlike a
  // difference of precisions, that keeps its digits however narrow the cavity.
  const double own = (sums[2] - sums[1] * sums[1]) / std::max(sums[1] * sums[3] - sums[4], 0.0);
  return {log_mass, sums[3], own + scatter.noise + scatter.bar,
          scatter.noise * (sums[3] * sums[3] - 1 / (variance + own)), sums[5]};
}

/// That u lies below (for a `side` of −1) or above a threshold with the density `threshold`.
Tilt tilt_by_threshold(const auto& threshold, int side, Normal guess, Normal cavity,
                       const Scatter& scatter) {
  const double variance = std::max(cavity.variance + scatter.noise + scatter.bar, 1e-8);
  struct Product : CountCurve {
    LogCurve beyond;
  };
  const auto product = [&](double u) {
    Product both{threshold(u), log_normal_mass({u, side}, cavity.mean, variance)};
    both.value += both.beyond.value;
    both.slope -= both.beyond.slope;
    both.bend += both.beyond.bend;
    return both;
  };
  const double share =
      side * (guess.mean - cavity.mean) > 0 ? variance / (variance + guess.variance) : 1;
  // Moving m is moving the threshold the other way. So either factor gives Z's derivatives, and the
  // smoother one does so without cancellation.
  Eigen::Array<double, 7, 1> sums = Eigen::Array<double, 7, 1>::Zero();
  const auto add = [&](double /*u*/, const Product& both, double weight) {
    const LogCurve& beyond = both.beyond;
    const double pull = both.slope + beyond.slope;
    const double bend = both.bend - beyond.bend;
    sums += weight * decltype(sums){1,
                                    both.by_shape,
                                    bend,
                                    pull,
                                    pull * pull - bend,
                                    beyond.slope,
                                    beyond.slope * beyond.slope - beyond.bend};
  };
  const double top =
      integrate_log_concave(product, cavity.mean + share * (guess.mean - cavity.mean), add);
  const double log_mass = std::min(top + std::log(sums[0]), 0.0);
  sums /= sums[0];
  const Index smoother = sums[2] * variance < 1 ? 3 : 5;
  const double slope = sums[smoother];
  const double second = sums[smoother + 1];  // Z''/Z
  const double own =
      std::max(1 / std::max(slope * slope - second, 0.0) - variance, 1e-6 * variance);
  return {log_mass, slope, own + scatter.noise + scatter.bar, scatter.noise * second, sums[1]};
}

/// `Family` has the static functions mass(k, size, shape) and threshold(k, size, shape), which
/// return functions of u, and most(size), the largest count.
template <typename Family>
Tilt tilt_count(const Likelihood& likelihood, const Reading& reading, Normal cavity,
                const Scatter& scatter) {
  const Normal guess = likelihood.guess(reading, scatter.shape);
  if (reading.side == 0) {
    return tilt_by_mass(Family::mass(reading.value, reading.size, scatter.shape), guess, cavity,
                        scatter);
  }
  const double k = reading.side < 0 ? reading.value : reading.value - 1;
  if (k < 0 || k >= Family::most(reading.size)) {
    return {.variance = std::numeric_limits<double>::infinity()};
  }
  return tilt_by_threshold(Family::threshold(k, reading.size, scatter.shape), reading.side, guess,
                           cavity, scatter);
}

/// Of events with a logarithmic link, whose threshold has the density (k + 1) P(y = k + 1 | u).
template <typename Family>
struct Events {
  static double most(double /*size*/) { return std::numeric_limits<double>::infinity(); }
  static auto threshold(double k, double size, double shape) {
    return [next = Family::mass(k + 1, size, shape), constant = std::log(k + 1)](double u) {
      CountCurve curve = next(u);
      curve.value += constant;
      return curve;
    };
  }
};

}  // namespace kriga
