// A Matérn process of smoothness p − ½ is the head of a chain of p states,
//
//     z_k' = z_{k+1} − z_k,  with white noise in place of z_p,
//     A_jk(x) = e^−x x^(k−j)/(k − j)!,    Q_jk(x) = Q_jk(∞) · P(2p − 1 − j − k, 2x),
//
// where P is the regularised incomplete gamma function. No entry is a difference, so close times
// cost no digits. The functions of the lag are e^−x x^k/k!.
#include "kernel/dynamics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernel/matern_dynamics_simd.cpp"
#include "kernel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {

void matern_lags(Size count, const Batch& x, std::array<Batch, 4>& out) {
  for (Size i = 0; i < count; i += width()) {
    const Lanes distance = load(&x[i]);
    Lanes term = decay(distance);
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      store(term, &out[k][i]);
      term = hn::Mul(term, hn::Mul(distance, all(1.0 / (k + 1))));
    }
  }
}

/// `limit` is Q(∞).
template <int p>
void chain_steps(Size count, const Batch& x, const ChainMatrix& limit, Dynamics::Steps& out) {
  constexpr int top = 2 * p - 2;
  for (Size i = 0; i < count; i += width()) {
    const Lanes distance = load(&x[i]);
    const Lanes z = hn::Add(distance, distance);
    Lanes lag = decay(distance);
    // Poisson probabilities, of which P(k + 1, z) is the sum beyond the k-th.
    Lanes poisson = hn::Mul(lag, lag);
    Lanes head = all(0);
    std::array<std::array<double, lane_padding>, top + 1> each;
#pragma GCC unroll 8
    for (int k = 0; k <= top; ++k) {
      store(poisson, each[k].data());
      head = hn::Add(head, poisson);
      poisson = hn::Mul(poisson, hn::Mul(z, all(1.0 / (k + 1))));
    }
    Lanes sum = all(1);
#pragma GCC unroll 12
    for (int k = top + 11; k > top + 1; --k)
      sum = hn::MulAdd(sum, hn::Mul(z, all(1.0 / k)), all(1));
    Lanes tail = hn::IfThenElse(hn::Lt(z, all(0.25)), hn::Mul(poisson, sum), hn::Sub(all(1), head));
#pragma GCC unroll 8
    for (int both = 0; both <= top; ++both) {
#pragma GCC unroll 3
      for (int j = 0; j <= both / 2; ++j) {
        if (both - j < p) store(hn::Mul(tail, all(limit[j][both - j])), &out.noise[j][both - j][i]);
      }
      tail = hn::Add(tail, load(each[top - both].data()));
    }
#pragma GCC unroll 3
    for (int band = 0; band < p; ++band) {
#pragma GCC unroll 3
      for (int j = 0; j + band < p; ++j) store(lag, &out.transition[j][j + band][i]);
      lag = hn::Mul(lag, hn::Mul(distance, all(1.0 / (band + 1))));
    }
    if (p == 2) store(all(0), &out.transition[1][0][i]);
  }
}

void matern_steps(int order, Size count, const Batch& x, const ChainMatrix& limit,
                  Dynamics::Steps& out) {
  (order == 1   ? chain_steps<1>
   : order == 2 ? chain_steps<2>
                : chain_steps<3>)(count, x, limit, out);
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga {

HWY_EXPORT(matern_lags);
HWY_EXPORT(matern_steps);

namespace {

struct MaternChain final : Dynamics {
  explicit MaternChain(int p) {
    order = p;
    reach = 60;
    start = std::array<ChainMatrix, 3>{
        {{{{1}}},
         {{{1, 1}, {1, 2}}},
         {{{1, 1, 2.0 / 3}, {1, 4.0 / 3, 4.0 / 3}, {2.0 / 3, 4.0 / 3, 8.0 / 3}}}}}[p - 1];
    for (int j = 0; j < p; ++j) {
      drift[j][j] = -1;
      if (j > 0) drift[j - 1][j] = 1;
    }
    intensity = 2 * start[p - 1][p - 1];
    profile = std::array<Lags, 3>{{{1}, {1, 1}, {1, 1, 2.0 / 3}}}[p - 1];
    profile_by_length = std::array<Lags, 3>{{{0, 1}, {0, 0, 2}, {0, 0, 2.0 / 3, 2}}}[p - 1];
  }

  void steps(std::ptrdiff_t count, const Batch& x, Steps& out) const override {
    HWY_DYNAMIC_DISPATCH(matern_steps)(order, count, x, start, out);
  }
  void all_lags(std::ptrdiff_t count, const Batch& x, std::array<Batch, 4>& out) const override {
    HWY_DYNAMIC_DISPATCH(matern_lags)(count, x, out);
  }

  Step step(double x) const override {
    Steps all;
    steps(1, {x}, all);
    Step one;
    for (int j = 0; j < order; ++j) {
      for (int k = j; k < order; ++k) {
        one.transition[j][k] = all.transition[j][k][0];
        one.noise[j][k] = all.noise[j][k][0];
      }
    }
    return one;
  }

  Lags lags(double x) const override {
    std::array<Batch, 4> all;
    all_lags(1, {x}, all);
    return {all[0][0], all[1][0], all[2][0], all[3][0]};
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
      std::make_shared<const MaternChain>(1), std::make_shared<const MaternChain>(2),
      std::make_shared<const MaternChain>(3)};
  return all.at(order - 1);
}

}  // namespace kriga
#endif
