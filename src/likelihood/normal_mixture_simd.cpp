#include "likelihood/normal_mixture.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "likelihood/normal_mixture_simd.cpp"
#include "kernel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {
namespace {

/// Mills's ratio Φ(−z)/φ(z), for z from 0 to 40. Times z + 4 it is smooth in t = (z − 4)/(z + 4),
/// and this is its Chebyshev approximation there, good to 1e-14.
HWY_INLINE Lanes mills_ratio(Lanes z) {
  static constexpr std::array powers = {
      -3.052476026093395e-09, -1.0649664678406644e-07, -2.575334545223079e-07,
      5.739638998586825e-07,  2.37918176558373e-06,    -1.5253669941251298e-06,
      -1.47031692439609e-05,  1.7864597059892085e-06,  8.803343459606027e-05,
      -4.785254220066853e-06, -0.0005792523856099479,  0.00033424595488361694,
      0.004087852953606046,   -0.008722295526213595,   -0.01890045062090617,
      0.15139176233236812,    -0.4675409630081074,     0.9704095548670303,
      -1.5237709108198656,    1.8932190633084878};
  const Lanes inverse = hn::Div(all(1), hn::Add(z, all(4)));
  const Lanes t = hn::NegMulAdd(all(8), inverse, all(1));
  const Lanes square = hn::Mul(t, t);
  Lanes odd = all(0);
  Lanes even = all(0);
  for (std::size_t k = 0; k < powers.size(); k += 2) {
    odd = hn::MulAdd(odd, square, all(powers[k]));
    even = hn::MulAdd(even, square, all(powers[k + 1]));
  }
  return hn::Mul(hn::MulAdd(odd, t, even), inverse);
}

}  // namespace

MixtureSums sum_normal_lanes(const double* weights, const double* means, const double* sds,
                             Size count, double z, double side) {
  Lanes tail = all(0);
  Lanes density = all(0);
  Lanes slope = all(0);
  for (Size k = 0; k < count; k += width()) {
    const Lanes precision = hn::Div(all(1), hn::Max(load(sds + k), all(1e-150)));
    const Lanes score = hn::Mul(hn::Sub(all(z), load(means + k)), precision);
    const Lanes far = hn::Min(hn::Abs(score), all(40));
    const Lanes weight = load(weights + k);
    const Lanes height =
        hn::Mul(hn::Mul(weight, all(std::numbers::inv_sqrtpi / std::numbers::sqrt2)),
                decay(hn::Mul(hn::Mul(far, far), all(0.5))));
    const Lanes beyond = hn::Mul(height, mills_ratio(far));
    const auto outward = hn::Gt(hn::Mul(score, all(side)), all(0));
    tail = hn::Add(tail, hn::IfThenElse(outward, beyond, hn::Sub(weight, beyond)));
    const Lanes own = hn::Mul(height, precision);
    density = hn::Add(density, own);
    slope = hn::NegMulAdd(own, hn::Mul(hn::CopySign(far, score), precision), slope);
  }
  return {total(tail), total(density), total(slope)};
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga {

HWY_EXPORT(sum_normal_lanes);

MixtureSums sum_normals(const double* weights, const double* means, const double* sds, Index count,
                        double z, double side) {
  return HWY_DYNAMIC_DISPATCH(sum_normal_lanes)(weights, means, sds, count, z, side);
}

}  // namespace kriga
#endif
