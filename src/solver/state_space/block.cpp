#include "solver/state_space/block.hpp"

#include <cmath>
#include <numbers>

namespace kriga::state_space {

Block::Block(const Product& of, const Vector& theta, double origin, Index start)
    : product(&of), first(start), phase_origin(origin) {
  scale = std::sqrt(of.factor);
  for (const Leaf* leaf : of.leaves) {
    scale *= theta[leaf->sd];
    effects.push_back({leaf->sd, by_amplitude});
    leaf->family->state_space(*leaf, theta, *this);
  }
  order = dynamics->order;
  chains = of.label_column >= 0 ? 2 + std::ssize(of.labels) : 2 * std::ssize(weights) - 1;
  if (width > 0) chains = Window::size;
  if (period > 0) frequency = 2 * std::numbers::pi / period;
}

void Block::distances(const double* times, Index count, Batch& out) const {
  if (breaks.empty()) {
    Vector::Map(out.data(), count) =
        (rate * (Vector::Map(times + 1, count) - Vector::Map(times, count)).cwiseAbs())
            .cwiseMin(dynamics->reach);
  } else {
    for (Index i = 0; i < count; ++i) out[i] = distance(times[i], times[i + 1]);
  }
}

Eigen::Matrix3d Block::covariance(double later, double t) const {
  const auto transition = [&](double since) {
    return as_matrix(dynamics->step(distance(since, later)).transition);
  };
  const double from = anchor.value_or(t);
  const Dynamics::Step out = dynamics->step(distance(std::abs(t - from)));
  const Eigen::Matrix3d with_anchor = as_matrix(out.transition) * as_matrix(dynamics->start);
  const Eigen::Matrix3d own = with_anchor * as_matrix(out.transition).transpose() +
                              Eigen::Matrix3d(as_matrix(out.noise).selfadjointView<Eigen::Upper>());
  if (t >= from) return transition(t) * own;
  const Eigen::Matrix3d reversal = Eigen::Vector3d(1, -1, 1).asDiagonal();
  if (later == t) return reversal * own * reversal;
  return transition(from) * reversal * with_anchor.transpose() * reversal;
}

double Block::amplitude_slope(double t) const {
  double value = scale;
  double slope = 0;
  for (const double center : centers) {
    slope = slope * (t - center) + value;
    value *= t - center;
  }
  return slope;
}

void Block::add_variances(std::span<const double> times, double* out) const {
  if (!anchor && centers.empty()) {
    Eigen::ArrayXd::Map(out, std::ssize(times)) += scale * scale;
    return;
  }
  for (const double t : times) *out++ += amplitude(t) * amplitude(t) * variance(t);
}

void Block::features(std::span<const double> times, const ConstView& x, Index row, Slots out,
                     bool unit) const {
  if (width > 0) return bumps(times, unit, {1}, out);
  if (period > 0) {
    for (Index start = 0; start < std::ssize(times); start += batch_size) {
      const Index count = std::min(batch_size, std::ssize(times) - start);
      Batch elapsed{};
      Batch sizes{};
      for (Index i = 0; i < count; ++i) {
        elapsed[i] = times[start + i] - phase_origin;
        sizes[i] = unit ? 1 : amplitude(times[start + i]);
      }
      write_harmonics(count, elapsed, sizes, period, weights, out.from(start));
    }
    return;
  }
  const double common = (unit ? 1 : scale) * weights[0];
  for (Index i = 0; i < std::ssize(times); ++i) out(i, 0) = common;
  for (std::size_t k = 0; k < centers.size() && !unit; ++k) {
    for (Index i = 0; i < std::ssize(times); ++i) out(i, 0) *= times[i] - centers[k];
  }
  const std::vector<double>& labels = product->labels;
  for (Index i = 0; i < std::ssize(times) && chains > 1; ++i) {
    const Index own = std::ranges::find(labels, x(row + i, product->label_column)) - labels.begin();
    for (Index c = 1; c < chains; ++c) out(i, c) = 0;
    out(i, own + 1) = (unit ? 1 : amplitude(times[i])) * weights[1];
  }
}

// A bump's width is varied on a grid that stays.
void Block::stretched(std::span<const double> times, Slots features, Slots out) const {
  if (width > 0) return bumps(times, false, {-0.5, 0, 2}, out);
  for (Index i = 0; i < std::ssize(times); ++i)
    turn(-frequency * (times[i] - phase_origin), features, i, out);
}

void Block::turning(double t, Slots features, Slots out) const {
  width > 0 ? bumps({&t, 1}, true, {0, -2 / width}, out) : turn(frequency, features, 0, out);
}

void Block::bumps(std::span<const double> times, bool unit, const std::array<double, 3>& polynomial,
                  Slots out) const {
  for (Index start = 0; start < std::ssize(times); start += batch_size) {
    const Index count = std::min(batch_size, std::ssize(times) - start);
    Batch places;
    Batch sizes;
    for (Index i = 0; i < count; ++i) {
      places[i] = lengths(times[start + i]);
      sizes[i] = unit ? 1 : amplitude(times[start + i]);
    }
    write_bumps(count, places, sizes, polynomial, out.from(start));
  }
}

void Block::turn(double factor, Slots features, Index i, Slots out) const {
  out(i, 0) = 0;
  double speed = factor;
  for (Index c = 1; c + 1 < chains && period > 0; c += 2, speed += factor) {
    out(i, c) = -speed * features(i, c + 1);
    out(i, c + 1) = speed * features(i, c);
  }
  for (Index c = 1; c < chains && period == 0; ++c) out(i, c) = 0;
}

}  // namespace kriga::state_space
