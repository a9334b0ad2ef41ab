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

/// By Gauss and Hermite's rule of eight points, if the function is nearly a bell at the outer two.
bool integrate_bell(const auto& curve_at, double peak, const LogCurve& top, const auto& visit) {
  // Each weight has the normal density at its node divided out.
  constexpr std::array<std::array<double, 2>, 4> rule = {
      {{4.1445471861258945, 1.5159381479120404},
       {2.8024858612875416, 1.2257732914241637},
       {1.636519042435108, 1.1213158598987083},
       {0.5390798113513751, 1.0812286757719958}}};
  const double sd = 1 / std::sqrt(top.bend);
  if (sd > 1.5) return false;  // A link's knee, about one unit wide, could lie between the points.
  const double center = peak + top.slope / top.bend;
  for (const auto& [node, weight] : rule) {
    const std::array places = {center - node * sd, center + node * sd};
    const std::array curves = {curve_at(places[0]), curve_at(places[1])};
    const auto is_bell = [&, depth = node * node / 2](const LogCurve& curve) {
      return std::abs(curve.bend - top.bend) < 0.4 * top.bend &&
             std::abs(top.value - curve.value - depth) < 1.2;
    };
    if (node == rule[0][0] && !std::ranges::all_of(curves, is_bell)) return false;
    for (const int k : {0, 1})
      visit(places[k], curves[k], sd * weight * std::exp(curves[k].value - top.value));
  }
  return true;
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
  if (integrate_bell(curve_at, peak, top, visit)) return top.value;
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
