#include "solver/state_space/block.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace kriga::state_space {

Block::Block(const Product& of, const Vector& theta, double origin, Index start)
    : product(&of), first(start), scale(std::sqrt(of.factor)), phase_origin(origin) {
  for (const Leaf* leaf : of.leaves) {
    scale *= theta[leaf->sd];
    if (leaf->axes.empty()) continue;
    const Axis& axis = leaf->axes.front();
    const double length = theta[axis.length];
    if (axis.period >= 0) {
      period = theta[axis.period];
      frequency = 2 * std::numbers::pi / period;
      expand_harmonics(length);
    } else if (leaf->family->embedding == Embedding::centered) {
      scale /= length;
      centers.push_back(axis.center);
    } else {
      const Profile profile = leaf->family->profile;
      order = profile == Profile::matern12 ? 1 : profile == Profile::matern32 ? 2 : 3;
      rate = std::sqrt(2 * order - 1) / length;
    }
  }
}

// The ratios I_j/I_{j−1} are stable from far above downwards, and the shares add up to 1.
void Block::expand_harmonics(double length) {
  const double a = 1 / (length * length);
  const auto far = static_cast<Index>(std::min(30 + 12 / length, 10.0 * most_states));
  std::vector<double> ratios(far + 2);
  for (Index j = far; j > 0; --j) ratios[j] = a / (2 * static_cast<double>(j) + a * ratios[j + 1]);
  std::vector<double> shares = {1};
  double total = 1;
  for (Index j = 1; j <= far; ++j) {
    total += shares.emplace_back(shares.back() * ratios[j] * (j == 1 ? 2 : 1));
  }
  for (double dropped = shares.back(); dropped < harmonic_tolerance * total;
       dropped += shares.back()) {
    shares.pop_back();
  }
  chains = 2 * std::ssize(shares) - 1;
  weights.clear();
  sharpening.clear();
  for (std::size_t j = 0; j < shares.size(); ++j) {
    weights.push_back(std::sqrt(shares[j] / total));
    sharpening.push_back(a * (1 - ratios[j + 1]) - static_cast<double>(j));
  }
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
