#include "design/polytope.hpp"

#include <algorithm>
#include <cmath>

namespace kriga::design {
namespace {

/// The λ at which weights · clip(point − λ weights), which falls and is linear between the corners
/// where a coordinate meets a wall, comes nearest to `target`.
double multiplier_for(const Vector& weights, double target, const Vector& point,
                      const Vector& lower, const Vector& upper) {
  const auto excess = [&](double by) {
    return weights.dot((point - by * weights).cwiseMax(lower).cwiseMin(upper)) - target;
  };
  std::vector<double> corners;
  for (Index j = 0; j < point.size(); ++j) {
    if (weights[j] == 0) continue;
    corners.push_back((point[j] - lower[j]) / weights[j]);
    corners.push_back((point[j] - upper[j]) / weights[j]);
  }
  std::ranges::sort(corners);
  const auto after =
      std::ranges::partition_point(corners, [&](double by) { return excess(by) > 0; });
  if (after == corners.begin()) return corners.front();
  if (after == corners.end()) return corners.back();
  const double before = *(after - 1);
  return before + (*after - before) * excess(before) / (excess(before) - excess(*after));
}

}  // namespace

bool meets(const std::vector<Relation>& relations, const Vector& point, double tolerance) {
  return std::ranges::all_of(relations, [&](const Relation& relation) {
    const double value = relation.weights.dot(point);
    return value >= relation.range.low - tolerance && value <= relation.range.high + tolerance;
  });
}

bool project(const std::vector<Relation>& relations, const Vector& lower, const Vector& upper,
             Vector& point) {
  constexpr int most_sweeps = 1000;
  constexpr double margin = 1e-12;  // Keeps rounding on the allowed side of an inequality.
  Vector free = point;
  Vector multipliers = Vector::Zero(std::ssize(relations));
  point = free.cwiseMax(lower).cwiseMin(upper);
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double moved = 0;
    for (Index k = 0; k < multipliers.size(); ++k) {
      const auto& [weights, range, text] = relations[k];
      const double inset = std::min(margin, (range.high - range.low) / 2);
      free += multipliers[k] * weights;
      const double value = weights.dot(free.cwiseMax(lower).cwiseMin(upper));
      const double target = std::min(std::max(value, range.low + inset), range.high - inset);
      const double by = target == value ? 0 : multiplier_for(weights, target, free, lower, upper);
      moved = std::max(moved, std::abs(by - multipliers[k]));
      free -= (multipliers[k] = by) * weights;
    }
    point = free.cwiseMax(lower).cwiseMin(upper);
    if (moved < 10 * margin || multipliers.size() == 1) break;
  }
  return meets(relations, point, 100 * margin);
}

}  // namespace kriga::design
