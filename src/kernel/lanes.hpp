// What SIMD code for tiles is written with. A source that names itself in HWY_TARGET_INCLUDE and
// then includes this is compiled once for each instruction set, and so is this file: it has no
// guard.

// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

#include <numbers>

#include "kernel/tile_operations.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Size = std::ptrdiff_t;
using Tag = hn::CappedTag<double, lane_padding>;
using Lanes = hn::Vec<Tag>;

HWY_INLINE Size width() { return static_cast<Size>(hn::Lanes(Tag())); }
HWY_INLINE Lanes all(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Lanes load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Lanes lanes, double* to) { hn::StoreU(lanes, Tag(), to); }
HWY_INLINE double total(Lanes lanes) { return hn::GetLane(hn::SumOfLanes(Tag(), lanes)); }
HWY_INLINE Lanes finite(Lanes lanes) { return hn::Min(lanes, all(1e300)); }

/// 1/first + x/second + x²/third + …
HWY_INLINE Lanes series(Lanes /*x*/, double first) { return all(1 / first); }
template <typename... Rest>
HWY_INLINE Lanes series(Lanes x, double first, double second, Rest... rest) {
  return hn::MulAdd(series(x, second, rest...), x, all(1 / first));
}

/// e^−x within an ulp for x ≥ 0, and exactly 0 where a product of two such would be subnormal. That
/// narrow range needs half the instructions of a general exponential.
HWY_INLINE Lanes decay(Lanes x) {
  // −x = k log 2 + r. Adding 1.5 · 2⁵² rounds k and leaves it in the lowest bits.
  const Lanes shift = all(0x1.8p52);
  const Lanes shifted = hn::NegMulAdd(x, all(std::numbers::log2e), shift);
  const Lanes k = hn::Sub(shifted, shift);
  const Lanes r =
      hn::NegMulAdd(k, all(0x1.a39ef35793c76p-33), hn::MulSub(k, all(-0x1.62e42feep-1), x));
  // Taylor's series to r¹³, its even and odd terms apart so that the two chains overlap.
  const Lanes square = hn::Mul(r, r);
  const Lanes even = series(square, 2, 24, 720, 40320, 3628800, 479001600);
  const Lanes odd = series(square, 6, 120, 5040, 362880, 39916800, 6227020800.0);
  const Lanes power = hn::Add(hn::MulAdd(hn::MulAdd(odd, r, even), square, r), all(1));
  const hn::RebindToUnsigned<Tag> bits;
  const auto scaled =
      hn::Add(hn::BitCast(bits, power), hn::ShiftLeft<52>(hn::BitCast(bits, shifted)));
  return hn::IfThenZeroElse(hn::Gt(x, all(300)), hn::BitCast(Tag(), scaled));
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
