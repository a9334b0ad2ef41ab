#include "assess/sample_variogram.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "numeric/random.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

struct LagSums {
  Index pairs = 0;
  double weight = 0;
  double distance = 0;
  double semivariance = 0;
};

std::vector<Lag> lags_from(const std::vector<LagSums>& classes) {
  std::vector<Lag> lags;
  for (const LagSums& sums : classes) {
    if (sums.pairs > 0)
      lags.push_back({sums.distance / sums.weight, sums.semivariance / sums.weight, sums.pairs});
  }
  return lags;
}

/// Of the step from a to b, in degrees. On the sphere, north is that of the point between them.
double bearing(const Eigen::Vector3d& a, const Eigen::Vector3d& b, bool on_sphere) {
  const Eigen::Vector3d step = b - a;
  double east = step[0];
  double north = step[1];
  if (on_sphere) {  // Both times the cosine of the latitude, since the step is level there.
    const Eigen::Vector3d up = (a + b).normalized();
    east = step[1] * up[0] - step[0] * up[1];
    north = step[2];
  }
  return std::atan2(east, north) * 180 / std::numbers::pi;
}

/// Calls visit(a, b) on each pair of one layer that is within the cutoff along the longest axis, or
/// on each with one probability. Returns whether that was under 1.
bool visit_near_pairs(const SpatialValues& rows, const Lags& lags, const auto& visit) {
  const Index count = rows.values.size();
  Index axis = 0;
  (rows.points.colwise().maxCoeff() - rows.points.colwise().minCoeff()).maxCoeff(&axis);
  const auto key = [&](Index row, double shift = 0) {
    return std::pair(rows.layers.empty() ? 0 : rows.layers[row], rows.points(row, axis) + shift);
  };
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key);
  std::vector<Index> partners(count);  // They follow the row in that order.
  for (Index i = 0, end = 0; i < count; ++i) {
    while (end < count && key(order[end]) <= key(order[i], lags.cutoff)) ++end;
    partners[i] = end - i - 1;
  }
  const double share = lags.most_pairs / std::accumulate(partners.begin(), partners.end(), 0.0);
  Random random(0);
  const double rate = share >= 1 ? 0 : 1 / std::log1p(-share);
  const auto skipped = [&] {  // A geometric number.
    return share >= 1 ? 0 : static_cast<Index>(rate * std::log(random.uniform()));
  };
  for (Index i = 0, next = skipped(); i < count; next -= partners[i++]) {
    if (i % 1024 == 0) check_interrupt();
    for (; next < partners[i]; next += 1 + skipped()) visit(order[i], order[i + 1 + next]);
  }
  return share < 1;
}

}  // namespace

double Lags::azimuth_of(Index direction) const {
  return std::fmod(azimuth + 180 * static_cast<double>(direction) / static_cast<double>(directions),
                   180);
}

SampleVariogram sample_variogram(const SpatialValues& rows, const Lags& lags) {
  std::vector<LagSums> all(lags.classes + 1);
  std::vector by_direction(lags.directions, all);
  const double width = lags.cutoff / static_cast<double>(lags.classes);
  const double sector = 180 / static_cast<double>(lags.directions);
  const Eigen::Matrix3Xd points = rows.points.transpose();
  SampleVariogram result;
  result.is_sampled =
      rows.values.size() > 0 && visit_near_pairs(rows, lags, [&](Index a, Index b) {
        const double distance = (points.col(a) - points.col(b)).norm();
        if (distance > lags.cutoff) return;
        const double own =
            rows.own_variance.size() > 0 ? (rows.own_variance[a] + rows.own_variance[b]) / 2 : 0;
        const double weight = own > 0 ? std::pow(1 + own / rows.common_variance, -2) : 1;
        double half_square = std::pow(rows.values[a] - rows.values[b], 2) / 2;
        if (rows.doubt.size() > 0)
          half_square += (rows.doubt(a, a) + rows.doubt(b, b)) / 2 - rows.doubt(a, b);
        const auto add_to = [&](std::vector<LagSums>& classes) {
          LagSums& sums =
              classes[std::min(static_cast<Index>(std::ceil(distance / width)), lags.classes)];
          ++sums.pairs;
          sums.weight += weight;
          sums.distance += weight * distance;
          sums.semivariance += weight * (half_square - own);
        };
        add_to(all);
        if (distance == 0) return;
        const double turn =
            bearing(points.col(a), points.col(b), rows.on_sphere) - lags.azimuth + 720;
        add_to(by_direction[std::lround(turn / sector) % lags.directions]);
      });
  result.all = lags_from(all);
  for (const auto& classes : by_direction) result.by_direction.push_back(lags_from(classes));
  return result;
}

}  // namespace kriga
