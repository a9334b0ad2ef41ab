// Integrals of one variable, by panels of Gauss and Legendre's rule.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga {

/// Calls visit(x, weight) at eight points between a and b, in either order.
void over_panel(double a, double b, const auto& visit) {
  constexpr std::array<std::array<double, 2>, 4> rule = {
      {{0.1834346424956498, 0.3626837833783620},
       {0.5255324099163290, 0.3137066458778873},
       {0.7966664774136267, 0.2223810344533745},
       {0.9602898564975363, 0.1012285362903763}}};
  const double half = std::abs(b - a) / 2;
  for (const auto& [node, weight] : rule) {
    visit((a + b) / 2 - half * node, half * weight);
    visit((a + b) / 2 + half * node, half * weight);
  }
}

/// Near the top of a concave function, by Newton's method.
double find_peak(const auto& curve_at, double x, LogCurve& top) {
  top = curve_at(x);
  double share = 1;
  for (int step = 0; step < 200 && top.slope * top.slope > 0.05 * top.bend; ++step) {
    // Far out on a straight flank, Newton's step has no bound.
    const double reach = 4.0 * (1 + step);
    const double next = x + share * std::clamp(top.slope / top.bend, -reach, reach);
    const LogCurve there = curve_at(next);
    const bool higher = there.value > top.value;
    share = higher ? 1 : share / 4;
    if (higher) std::tie(x, top) = std::pair(next, there);
  }
  return x;
}

/// Integrates a log-concave function, to about 1e-6, from its peak outwards. Each panel is as wide
/// as the bend of the logarithm allows, so that a cliff on one side and a long tail on the other
/// cost little more than a bell. `curve_at` gives a `LogCurve`. Calls visit(x, curve, weight), and
/// the integral is the sum of the weights times the exponential of what is returned.
double integrate_log_concave(const auto& curve_at, double start, const auto& visit) {
  constexpr double most_turn = 12;  // Width² × bend: three and a half sds of a bell.
  constexpr double depth = 15;
  LogCurve top;
  const double peak = find_peak(curve_at, start, top);
  for (const double side : {-1.0, 1.0}) {
    double edge = peak;
    LogCurve near = top;
    double width = 3;
    for (int tries = 0; tries < 400 && near.value > top.value - depth; ++tries) {
      width = std::min({width, std::sqrt(0.8 * most_turn / near.bend), 20 / std::abs(near.slope)});
      const LogCurve far = curve_at(edge + side * width);
      if (!(width * std::max(width * far.bend, std::abs(far.slope - near.slope)) < most_turn)) {
        width *= 0.6;
        continue;
      }
      over_panel(edge, edge + side * width, [&](double x, double weight) {
        const auto curve = curve_at(x);
        visit(x, curve, weight * std::exp(curve.value - top.value));
      });
      edge += side * width;
      near = far;
      width *= 2;
    }
  }
  return top.value;
}

}  // namespace kriga
