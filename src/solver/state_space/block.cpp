#include "solver/state_space/block.hpp"

#include <cmath>
#include <complex>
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
  if (period > 0) frequency = 2 * std::numbers::pi / period;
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

void Block::features(double t, const ConstView& x, Index i, double size, double* out,
                     Index spacing) const {
  out[0] = size * weights[0];
  if (chains == 1) return;
  if (product->label_column >= 0) {
    const std::vector<double>& labels = product->labels;
    const Index own = std::ranges::find(labels, x(i, product->label_column)) - labels.begin();
    for (Index c = 1; c < chains; ++c) out[c * spacing] = c == own + 1 ? size * weights[1] : 0;
    return;
  }
  // The fused step removes whole turns without rounding.
  const double elapsed = t - phase_origin;
  const std::complex<double> turn =
      std::polar(1.0, frequency * std::fma(-std::round(elapsed / period), period, elapsed));
  double cosine = size;
  double sine = 0;
  for (Index j = 1; j < std::ssize(weights); ++j) {
    sine = std::exchange(cosine, cosine * turn.real() - sine * turn.imag()) * turn.imag() +
           sine * turn.real();
    out[(2 * j - 1) * spacing] = weights[j] * cosine;
    out[2 * j * spacing] = weights[j] * sine;
  }
}

}  // namespace kriga::state_space
