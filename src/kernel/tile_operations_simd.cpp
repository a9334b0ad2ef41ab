#include "kernel/tile_operations.hpp"

#define HWY_TARGET_INCLUDE "kernel/tile_operations_simd.cpp"
#include "kernel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {
namespace {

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

HWY_FLATTEN void drift(const Pairs& tile, Metric metric, Size count, Size stored,
                       const double* scales, const double* weight, double* out) {
  const Pairs pairs = tile;
  const auto run = [&](auto known, auto paired, auto is_product) HWY_ATTR {
    const Size coordinates = known;
    for (Size j = 0; j < pairs.columns; ++j) {
      for (Size i = 0; i < pairs.rows; i += width()) {
        const auto a = [&](Size c) HWY_ATTR { return load(pairs.a + c * pairs.a_stride + i); };
        const auto b = [&](Size c) HWY_ATTR {
          const double* values = pairs.b + c * pairs.b_stride;
          return paired ? load(values + i) : all(values[j]);
        };
        Lanes sum = all(0);
#pragma GCC unroll 2
        for (Size c = 0; c < coordinates; ++c) {
          const Size t = stored + c;
          const Lanes scale = all(scales[c]);
          if (is_product) {
            sum = accumulate<Metric::product>(hn::MulAdd(a(c), b(t), hn::Mul(a(t), b(c))), all(0.5),
                                              scale, sum);
          } else {
            sum = accumulate<Metric::product>(hn::Sub(a(c), b(c)), hn::Sub(a(t), b(t)), scale, sum);
          }
        }
        store(hn::Mul(sum, load(weight + j * pairs.rows + i)), out + j * pairs.rows + i);
      }
    }
  };
  // The derivative by one period is worth a loop of its own.
  count == 2 && !pairs.paired && metric == Metric::distance
      ? run(std::integral_constant<Size, 2>(), std::false_type(), std::false_type())
      : run(count, pairs.paired, metric == Metric::product);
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
  static const TileOperations table = {
      hwy::TargetName(HWY_TARGET), measure, drift, add, multiply, dot, apply, gaussian, cosine};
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
