// The functions of the lag that families/sho.cpp derives, and its profile from them.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "kernel/tile_operations.hpp"

namespace kriga {

struct Oscillation {
  static constexpr double radians_a_turn = 2 * std::numbers::pi;

  KRIGA_PORTABLE explicit Oscillation(double quality)
      : a(0.5 / quality),
        d((1 - a) * (1 + a)),
        root(std::sqrt(std::abs(d))),
        reach(60 * (d > 0 ? 1 / a : a + root)) {}

  /// C, S, x S and T.
  KRIGA_PORTABLE std::array<double, 4> lags(double x) const {
    const double w = d * x * x;
    if (std::abs(w) < 0.1) {
      double c = 0;
      double s = 0;
      double t = 0;
      double term = std::exp(-a * x);  // That times (−w)^k/(2k)!
      for (int k = 0; k < 7; ++k) {
        c += term;
        s += term /= 2 * k + 1;
        t += term / (2 * k + 3);
        term *= -w / (2 * k + 2);
      }
      return {c, x * s, x * x * s, x * x * x * t};
    }
    const double slow = std::exp(d > 0 ? -a * x : -x / (a + root));
    const double fast = d > 0 ? 0 : std::exp(-x * (a + root));
    const double c = d > 0 ? slow * std::cos(root * x) : (slow + fast) / 2;
    const double s = (d > 0 ? slow * std::sin(root * x) : (slow - fast) / 2) / root;
    return {c, s, x * s, (s - x * c) / d};
  }

  KRIGA_PORTABLE ProfileEntry profile(double s) const {
    const double angle = radians_a_turn * std::sqrt(s);
    const double x = reach < angle ? reach : angle;
    const std::array<double, 4> at = lags(x);
    return {at[0] + a * at[1], radians_a_turn * radians_a_turn * (x > 0 ? at[1] / x : 1),
            -a * at[3]};
  }

  double a;
  double d;
  double root;
  double reach;  ///< The angle from which nothing is left.
};

}  // namespace kriga
