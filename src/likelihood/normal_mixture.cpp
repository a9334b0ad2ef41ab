#include "likelihood/normal_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernel/tile_operations.hpp"

namespace kriga {

NormalMixture::NormalMixture(const Vector& weights)
    : size_(weights.size()),
      weights_(Eigen::ArrayXd::Zero((size_ + lane_padding - 1) / lane_padding * lane_padding)),
      means_(weights_),
      sds_(weights_ + 1) {
  weights_.head(size_) = weights / weights.sum();
}

MixtureSums NormalMixture::sums(double z, int side) const {
  return sum_normals(weights_.data(), means_.data(), sds_.data(), weights_.size(), z, side);
}

double NormalMixture::tail(double z, int side) const {
  if (size_ > 1) return std::min(sums(z, side).tail, 1.0);
  return normal_cdf(z == means_[0] ? 0 : side * (means_[0] - z) / sds_[0]);
}

double NormalMixture::log_density(double z) const {
  const Eigen::ArrayXd sds = sds_.head(size_).max(std::numeric_limits<double>::min());
  const Eigen::ArrayXd logs =
      weights_.head(size_).log() - sds.log() - ((z - means_.head(size_)) / sds).square() / 2;
  const double top = logs.maxCoeff();
  return std::isinf(top) ? top : top + std::log((logs - top).exp().sum()) - log_two_pi / 2;
}

// Halley's method on the nearer tail, kept between the parts' own values.
double NormalMixture::quantile(double score, double start) const {
  const auto own = means_.head(size_) + score * sds_.head(size_);
  double low = own.minCoeff();
  double high = own.maxCoeff();
  if (!(low < high)) return low;
  const int side = score > 0 ? 1 : -1;
  const double wanted = normal_cdf(-std::abs(score));
  double z = std::clamp(start, low, high);
  for (int step = 0; step < 200; ++step) {
    const auto [tail, density, slope] = sums(z, side);
    const double excess = side * (wanted - tail);
    (excess > 0 ? high : low) = z;
    const double next = z - excess / (density - excess * slope / (2 * density));
    const bool inside = next >= low && next <= high;
    if (inside && std::abs(excess) < 2e-3 * wanted) return next;  // The error is cubed.
    const double last = std::exchange(z, inside && step < 20 ? next : low / 2 + high / 2);
    if (z == last) break;
  }
  return z;
}

}  // namespace kriga
