// The states of one product at one θ, whose form is Σ_c φ_c(t) g_c(t).
//
// A Matérn process g of smoothness p − ½ is the head of a chain of p states. In the scaled time
// x = √(2p − 1) t/length,
//
//     z_k' = z_{k+1} − z_k,  with white noise in place of z_p,
//     A_jk(x) = e^−x x^(k−j)/(k − j)!,    Q_jk(x) = Q_jk(∞) · P(2p − 1 − j − k, 2x),
//
// where P is the regularised incomplete gamma function. No entry is a difference, so close times
// cost no digits. A constant is a chain of one state whose x stays 0.
#pragma once

#include <algorithm>
#include <array>

#include "kernel/state_space_form.hpp"
#include "solver/state_space/products.hpp"

namespace kriga::state_space {

using ChainMatrix = std::array<std::array<double, 3>, 3>;

struct Block : StateSpaceForm {
  /// `origin` is the time at which phases are 0, and `start` the block's first state.
  Block(const Product& of, const Vector& theta, double origin, Index start);

  /// Of the state's head in chain c. Chain 0 is the constant, 2j − 1 a cosine and 2j its sine.
  Index head(Index chain) const { return first + chain * order; }
  Index states() const { return chains * order; }

  /// x for a step in time. Beyond the cap e^−x is nothing.
  double distance(double step) const { return std::min(rate * step, 60.0); }
  /// The upper triangle of Q(x), given e^−x.
  template <int order>
  static ChainMatrix noise(double x, double decay);
  ChainMatrix noise(double x) const;
  /// The upper triangle of Q(∞).
  ChainMatrix stationary() const { return noise(60); }

  /// The root of the block's variance at t, and its derivative by t.
  double amplitude(double t) const {
    double value = scale;
    for (const double center : centers) value *= t - center;
    return value;
  }
  double amplitude_slope(double t) const;
  double phase(double t) const { return frequency * (t - phase_origin); }
  /// Writes φ_c(t) to out[c · spacing], for this amplitude.
  void features(double t, double size, double* out, Index spacing) const;
  /// ∂φ_c/∂ phase, from the features that `features` wrote.
  static double turned(const double* values, Index spacing, Index chain) {
    const Index harmonic = (chain + 1) / 2;
    if (chain == 0) return 0;
    return static_cast<double>(harmonic) *
           (chain % 2 == 1 ? -values[(chain + 1) * spacing] : values[(chain - 1) * spacing]);
  }

  /// Calls add(parameter, change, factor) for each way in which a parameter acts.
  void for_each_parameter(const auto& add) const {
    for (const auto& [parameter, change, factor] : effects) add(parameter, change, factor);
  }

  const Product* product;
  Index first;
  Index chains = 1;  ///< More than `most_states` if a periodic term is too sharp to expand.
  double frequency = 0;
  double phase_origin = 0;
};

template <int p>
ChainMatrix Block::noise(double x, double decay) {
  constexpr int top = 2 * p - 2;
  const double z = 2 * x;
  // Poisson probabilities, of which P(k + 1, z) is the sum beyond the k-th.
  std::array<double, top + 2> poisson{decay * decay};
  double head = 0;
#pragma GCC unroll 8
  for (int k = 0; k <= top; ++k) {
    head += poisson[k];
    poisson[k + 1] = poisson[k] * z * (1.0 / (k + 1));
  }
  std::array<double, top + 1> tail{};
  tail[top] = 1 - head;
  if (z < 0.25) {
    double series = 1;
#pragma GCC unroll 12
    for (int k = top + 11; k > top + 1; --k) series = 1 + series * (z * (1.0 / k));
    tail[top] = poisson[top + 1] * series;
  }
#pragma GCC unroll 4
  for (int k = top; k > 0; --k) tail[k - 1] = tail[k] + poisson[k];
  if constexpr (p == 1) return {{{tail[0]}}};
  if constexpr (p == 2) return {{{tail[2], tail[1]}, {0, 2 * tail[0]}}};
  if constexpr (p == 3) {
    return {{{tail[4], tail[3], tail[2] * (2.0 / 3)},
             {0, tail[2] * (4.0 / 3), tail[1] * (4.0 / 3)},
             {0, 0, tail[0] * (8.0 / 3)}}};
  }
}

}  // namespace kriga::state_space
