// A Matérn process of smoothness p − ½ is the head of a chain of p states,
//
//     z_k' = z_{k+1} − z_k,  with white noise in place of z_p,
//     A_jk(x) = e^−x x^(k−j)/(k − j)!,    Q_jk(x) = Q_jk(∞) · P(2p − 1 − j − k, 2x),
//
// where P is the regularised incomplete gamma function. No entry is a difference, so close times
// cost no digits. The functions of the lag are e^−x x^k/k!.
#include <cmath>

#include "kernel/dynamics.hpp"

namespace kriga {
namespace {

/// The upper triangle of Q(x), given e^−x.
template <int p>
ChainMatrix chain_noise(double x, double decay) {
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

template <int p>
struct MaternChain final : Dynamics {
  MaternChain() {
    order = p;
    reach = 60;
    start = chain_noise<p>(reach, 0);
    for (int j = 0; j < p; ++j) {
      drift[j][j] = -1;
      if (j > 0) drift[j - 1][j] = 1;
      for (int k = 0; k < j; ++k) start[j][k] = start[k][j];
    }
    intensity = 2 * start[p - 1][p - 1];
    profile = std::array<Lags, 3>{{{1}, {1, 1}, {1, 1, 2.0 / 3}}}[p - 1];
    profile_by_length = std::array<Lags, 3>{{{0, 1}, {0, 0, 2}, {0, 0, 2.0 / 3, 2}}}[p - 1];
  }

  Step step(double x) const override {
    const Lags a = lags(x);
    return {{{{a[0], a[1], a[2]}, {0, a[0], a[1]}, {0, 0, a[0]}}}, chain_noise<p>(x, a[0])};
  }

  Lags lags(double x) const override {
    const double decay = std::exp(-x);
    return {decay, decay * x, decay * x * x / 2, decay * x * x * x * (1.0 / 6)};
  }

  void delay(const Lags& a, std::span<Lags> sums) const override {
    for (Lags& m : sums) {
      m = {a[0] * m[0], a[0] * m[1] + a[1] * m[0], a[0] * m[2] + a[1] * m[1] + a[2] * m[0],
           a[0] * m[3] + a[1] * m[2] + a[2] * m[1] + a[3] * m[0]};
    }
  }
};

}  // namespace

std::shared_ptr<const Dynamics> matern_dynamics(int order) {
  static const std::array<std::shared_ptr<const Dynamics>, 3> all = {
      std::make_shared<const MaternChain<1>>(), std::make_shared<const MaternChain<2>>(),
      std::make_shared<const MaternChain<3>>()};
  return all.at(order - 1);
}

}  // namespace kriga
