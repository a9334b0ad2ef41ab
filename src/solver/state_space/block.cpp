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
  chains = 2 * std::ssize(weights) - 1;
  if (period > 0) frequency = 2 * std::numbers::pi / period;
}

ChainMatrix Block::noise(double x) const {
  const double decay = std::exp(-x);
  return order == 1 ? noise<1>(x, decay) : order == 2 ? noise<2>(x, decay) : noise<3>(x, decay);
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

void Block::features(double t, double size, double* out, Index spacing) const {
  out[0] = size * weights[0];
  if (chains == 1) return;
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
