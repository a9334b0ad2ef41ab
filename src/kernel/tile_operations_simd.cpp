#include <cmath>
#include <numbers>

#include "kernel/tile_operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernel/tile_operations_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Size = std::ptrdiff_t;
using Tag = hn::CappedTag<double, lane_padding>;
using Lanes = hn::Vec<Tag>;

HWY_INLINE Size width() { return static_cast<Size>(hn::Lanes(Tag())); }
HWY_INLINE Lanes all(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Lanes load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Lanes lanes, double* to) { hn::StoreU(lanes, Tag(), to); }
HWY_INLINE double total(Lanes lanes) { return hn::GetLane(hn::SumOfLanes(Tag(), lanes)); }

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

template <Metric metric>
HWY_INLINE Lanes accumulate(Lanes a, Lanes b, Lanes scale, Lanes sum) {
  if (metric == Metric::product) return hn::MulAdd(hn::Mul(a, scale), hn::Mul(b, scale), sum);
  const Lanes difference = hn::Mul(hn::Sub(a, b), scale);
  return hn::MulAdd(difference, difference, sum);
}

template <Metric metric, bool paired>
void measure_as(const Pairs pairs, Size count, const double* scales, const double* weight,
                double* out) {
  const auto finish = [&](Lanes sum, Size at) HWY_ATTR {
    store(weight == nullptr ? sum : hn::Mul(sum, load(weight + at)), out + at);
  };
  if (count == 1 && !paired) {  // The derivative by one length.
    const Lanes scale = all(scales[0]);
    for (Size j = 0; j < pairs.columns; ++j) {
      const Lanes b = all(pairs.b[j]);
      for (Size i = 0; i < pairs.rows; i += width()) {
        finish(accumulate<metric>(load(pairs.a + i), b, scale, all(0)), j * pairs.rows + i);
      }
    }
    return;
  }
  Size j = 0;
  for (; j + 4 <= pairs.columns; j += 4) {  // Four sums at once hide each other's latency.
    for (Size i = 0; i < pairs.rows; i += width()) {
      Lanes first = all(0), second = first, third = first, fourth = first;
      for (Size c = 0; c < count; ++c) {
        const Lanes a = load(pairs.a + c * pairs.a_stride + i);
        const Lanes scale = all(scales[c]);
        const double* b = pairs.b + c * pairs.b_stride + j;
        first = accumulate<metric>(a, all(b[0]), scale, first);
        second = accumulate<metric>(a, all(b[1]), scale, second);
        third = accumulate<metric>(a, all(b[2]), scale, third);
        fourth = accumulate<metric>(a, all(b[3]), scale, fourth);
      }
      finish(first, j * pairs.rows + i);
      finish(second, (j + 1) * pairs.rows + i);
      finish(third, (j + 2) * pairs.rows + i);
      finish(fourth, (j + 3) * pairs.rows + i);
    }
  }
  for (; j < pairs.columns; ++j) {
    for (Size i = 0; i < pairs.rows; i += width()) {
      Lanes sum = all(0);
      for (Size c = 0; c < count; ++c) {
        const double* b = pairs.b + c * pairs.b_stride;
        sum = accumulate<metric>(load(pairs.a + c * pairs.a_stride + i),
                                 paired ? load(b + i) : all(b[j]), all(scales[c]), sum);
      }
      finish(sum, j * pairs.rows + i);
    }
  }
}

void measure(const Pairs& pairs, Metric metric, Size count, const double* scales,
             const double* weight, double* out) {
  using enum Metric;
  const auto chosen =
      metric == product ? (pairs.paired ? measure_as<product, true> : measure_as<product, false>)
                        : (pairs.paired ? measure_as<distance, true> : measure_as<distance, false>);
  chosen(pairs, count, scales, weight, out);
}

/// Sets value = profile(s), slope = −2 ∂value/∂s and shape_slope = ∂value/∂ log shape.
template <Profile kind>
HWY_INLINE void evaluate(Lanes s, Lanes shape, int degree, Lanes& value, Lanes& slope,
                         Lanes& shape_slope) {
  const Lanes one = all(1);
  const Lanes finite = hn::Min(s, all(1e300));
  if constexpr (kind == Profile::gaussian) {
    value = slope = decay(hn::Mul(s, all(0.5)));
  } else if constexpr (kind == Profile::matern12) {
    const Lanes r = hn::Sqrt(s);
    value = decay(r);
    // The slope is infinite at r = 0, where all that it multiplies vanishes faster.
    slope = hn::IfThenElseZero(hn::Gt(r, all(0)), hn::Div(value, r));
  } else if constexpr (kind == Profile::matern32) {
    const Lanes r = hn::Sqrt(hn::Mul(finite, all(3)));
    const Lanes tail = decay(r);
    value = hn::MulAdd(r, tail, tail);
    slope = hn::Mul(tail, all(3));
  } else if constexpr (kind == Profile::matern52) {
    const Lanes r = hn::Sqrt(hn::Mul(finite, all(5)));
    const Lanes tail = decay(r);
    slope = hn::Mul(hn::MulAdd(r, tail, tail), all(5.0 / 3));
    value = hn::Mul(hn::MulAdd(finite, all(5.0 / 3), hn::Add(one, r)), tail);
  } else if constexpr (kind == Profile::rational) {
    const Lanes ratio = hn::Min(hn::Mul(s, hn::Div(all(0.5), shape)), all(1e300));
    const Lanes exponent = hn::Mul(shape, hn::Log1p(Tag(), ratio));
    value = decay(exponent);
    slope = hn::Div(value, hn::Add(one, ratio));
    shape_slope = hn::NegMulAdd(exponent, value, hn::Mul(hn::Mul(shape, ratio), slope));
  } else if constexpr (kind == Profile::identity) {
    value = s;
    slope = all(-2);
  } else if constexpr (kind == Profile::power) {
    const Lanes base = hn::MulAdd(shape, shape, s);
    Lanes lower = value = one;
    for (int k = 0; k < degree; ++k) value = hn::Mul(lower = value, base);
    slope = hn::Mul(lower, all(-2.0 * degree));
    shape_slope = hn::Neg(hn::Mul(slope, hn::Mul(shape, shape)));
  } else if constexpr (kind == Profile::equality) {
    const auto equal = hn::Eq(s, all(0));
    value = hn::IfThenElse(equal, one, shape);
    shape_slope = hn::IfThenZeroElse(equal, shape);
  } else {
    value = one;
  }
}

template <Profile kind>
void profile_as(const ProfileSettings settings, Size size, double* values, double* slopes,
                double* shape_slopes) {
  const Lanes variance = all(settings.variance);
  const Lanes shape = all(settings.shape);
  const auto finish = [&](Lanes value, Lanes slope, Lanes shape_slope, Size i) HWY_ATTR {
    store(hn::Mul(value, variance), values + i);
    if (slopes != nullptr) store(hn::Mul(slope, variance), slopes + i);
    if (shape_slopes != nullptr) store(hn::Mul(shape_slope, variance), shape_slopes + i);
  };
  // Each is one long chain of dependent steps, so two go side by side. An odd one pairs with
  // itself.
  for (Size i = 0; i < size; i += 2 * width()) {
    const Size next = i + width() < size ? i + width() : i;
    Lanes value = all(0), slope = value, shape_slope = value;
    Lanes next_value = value, next_slope = value, next_shape_slope = value;
    evaluate<kind>(load(values + i), shape, settings.degree, value, slope, shape_slope);
    evaluate<kind>(load(values + next), shape, settings.degree, next_value, next_slope,
                   next_shape_slope);
    finish(value, slope, shape_slope, i);
    finish(next_value, next_slope, next_shape_slope, next);
  }
}

void profile(const ProfileSettings& settings, Size size, double* value, double* slope,
             double* shape_slope) {
  using enum Profile;
  constexpr decltype(&profile_as<gaussian>) in_order[] = {
      profile_as<gaussian>, profile_as<matern12>, profile_as<matern32>,
      profile_as<matern52>, profile_as<rational>, profile_as<identity>,
      profile_as<power>,    profile_as<constant>, profile_as<equality>};
  in_order[static_cast<int>(settings.profile)](settings, size, value, slope, shape_slope);
}

void phase(const Pairs& tile, Size position, const double* weight, double* out) {
  const Pairs pairs = tile;
  for (Size j = 0; j < pairs.columns; ++j) {
    for (Size i = 0; i < pairs.rows; i += width()) {
      const auto a = [&](Size c) HWY_ATTR { return load(pairs.a + c * pairs.a_stride + i); };
      const auto b = [&](Size c) HWY_ATTR {
        const double* coordinate = pairs.b + c * pairs.b_stride;
        return pairs.paired ? load(coordinate + i) : all(coordinate[j]);
      };
      const Lanes sine = hn::NegMulAdd(a(1), b(0), hn::Mul(a(0), b(1)));
      const Size at = j * pairs.rows + i;
      store(hn::Mul(hn::Mul(sine, hn::Sub(a(position), b(position))), load(weight + at)), out + at);
    }
  }
}

void add(Size size, const double* a, const double* b, double* out) {
  for (Size i = 0; i < size; i += width()) store(hn::Add(load(a + i), load(b + i)), out + i);
}

void multiply(Size size, const double* a, const double* b, double* out) {
  for (Size i = 0; i < size; i += width()) store(hn::Mul(load(a + i), load(b + i)), out + i);
}

double dot(Size size, const double* a, const double* b) {
  Lanes first = all(0), second = first, third = first, fourth = first;
  const Size w = width();
  Size i = 0;
  for (; i + 4 * w <= size; i += 4 * w) {
    first = hn::MulAdd(load(a + i), load(b + i), first);
    second = hn::MulAdd(load(a + i + w), load(b + i + w), second);
    third = hn::MulAdd(load(a + i + 2 * w), load(b + i + 2 * w), third);
    fourth = hn::MulAdd(load(a + i + 3 * w), load(b + i + 3 * w), fourth);
  }
  for (; i < size; i += w) first = hn::MulAdd(load(a + i), load(b + i), first);
  return total(hn::Add(hn::Add(first, second), hn::Add(third, fourth)));
}

void apply(Size rows, Size columns, const double* tile, const Products& wanted) {
  const Products products = wanted;
  for (Size j = 0; j < columns;
       j += 2) {  // Two at a time; an odd one's partner counts for nothing.
    const bool both = j + 1 < columns;
    const double* left = tile + j * rows;
    const double* right = both ? left + rows : left;
    const Lanes left_factor = all(products.factor * products.column_vector[j]);
    const Lanes right_factor = all(both ? products.factor * products.column_vector[j + 1] : 0);
    Lanes left_sum = all(0), right_sum = left_sum;
    for (Size i = 0; i < rows; i += width()) {
      const Lanes l = load(left + i), r = load(right + i), v = load(products.row_vector + i);
      left_sum = hn::MulAdd(l, v, left_sum);
      right_sum = hn::MulAdd(r, v, right_sum);
      store(hn::MulAdd(l, left_factor, hn::MulAdd(r, right_factor, load(products.row_sums + i))),
            products.row_sums + i);
    }
    products.column_sums[j] += products.factor * total(left_sum);
    if (both) products.column_sums[j + 1] += products.factor * total(right_sum);
  }
}

/// The last few values go through a padded copy, so that each gets the bits it would get elsewhere.
template <typename Function>
HWY_INLINE void transform(Size size, double* values, Function function) {
  const Size whole = size - size % width();
  for (Size i = 0; i < whole; i += width()) store(function(load(values + i)), values + i);
  double rest[lane_padding] = {};
  for (Size i = whole; i < size; ++i) rest[i - whole] = values[i];
  store(function(load(rest)), rest);
  for (Size i = whole; i < size; ++i) values[i] = rest[i - whole];
}

void gaussian(Size size, double* values) {
  transform(size, values, [](Lanes v) HWY_ATTR { return decay(hn::Mul(v, all(0.5))); });
}

void cosine(Size size, double* values) {
  transform(size, values, [](Lanes turns) HWY_ATTR {
    return hn::Cos(Tag(), hn::Mul(hn::Sub(turns, hn::Round(turns)), all(2 * std::numbers::pi)));
  });
}

}  // namespace

const TileOperations* operations() {
  static const TileOperations table = {hwy::TargetName(HWY_TARGET),
                                       measure,
                                       profile,
                                       phase,
                                       add,
                                       multiply,
                                       dot,
                                       apply,
                                       gaussian,
                                       cosine};
  return &table;
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga {

HWY_EXPORT(operations);
const TileOperations& tile_operations() { return *HWY_DYNAMIC_DISPATCH(operations)(); }

}  // namespace kriga
#endif
