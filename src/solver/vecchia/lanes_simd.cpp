#include <limits>

#include "solver/vecchia/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/vecchia/lanes_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kriga::vecchia::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Size = std::ptrdiff_t;
using Tag = hn::CappedTag<double, lanes>;
using Lanes = hn::Vec<Tag>;

HWY_INLINE Size width() { return static_cast<Size>(hn::Lanes(Tag())); }
HWY_INLINE Lanes load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Lanes values, double* to) { hn::StoreU(values, Tag(), to); }

/// Entries `from` to `to` of L⁻¹b, in place, given those before them.
HWY_INLINE void substitute(const double* lower, Size from, Size to, double* b) {
  for (Size j = from; j < to; ++j) {
    const double* row = lower + entry_of(j, 0);
    for (Size lane = 0; lane < lanes; lane += width()) {
      const Size at = j * lanes + lane;
      Lanes sum = load(b + at);
      for (Size k = lane; k < at; k += lanes) sum = hn::NegMulAdd(load(row + k), load(b + k), sum);
      store(hn::Mul(sum, load(row + at)), b + at);
    }
  }
}

/// The first `size` entries for four vectors, which share loads and hide each other's latency.
void substitute_four(const double* lower, Size size, double* a, double* b, double* c, double* d) {
  for (Size j = 0; j < size; ++j) {
    const double* row = lower + entry_of(j, 0);
    for (Size lane = 0; lane < lanes; lane += width()) {
      const Size at = j * lanes + lane;
      Lanes first = load(a + at), second = load(b + at);
      Lanes third = load(c + at), fourth = load(d + at);
      for (Size k = lane; k < at; k += lanes) {
        const Lanes entry = load(row + k);
        first = hn::NegMulAdd(entry, load(a + k), first);
        second = hn::NegMulAdd(entry, load(b + k), second);
        third = hn::NegMulAdd(entry, load(c + k), third);
        fourth = hn::NegMulAdd(entry, load(d + k), fourth);
      }
      const Lanes inverse = load(row + at);
      store(hn::Mul(first, inverse), a + at);
      store(hn::Mul(second, inverse), b + at);
      store(hn::Mul(third, inverse), c + at);
      store(hn::Mul(fourth, inverse), d + at);
    }
  }
}

void dot(Size size, const double* a, const double* b, double* out) {
  for (Size lane = 0; lane < lanes; lane += width()) {
    Lanes sum = hn::Zero(Tag());
    for (Size k = lane; k < size * lanes; k += lanes)
      sum = hn::MulAdd(load(a + k), load(b + k), sum);
    store(sum, out + lane);
  }
}

/// Row i of L is the same row of a, substituted through the rows above it.
bool finish_row(double* a, Size i, Size from) {
  double* row = a + entry_of(i, 0);
  substitute(a, from, i, row);
  double explained[lanes];
  dot(i, row, row, explained);
  const Lanes rounding = hn::Set(Tag(), 4 * std::numeric_limits<double>::epsilon());
  for (Size lane = 0; lane < lanes; lane += width()) {
    const Lanes diagonal = load(row + i * lanes + lane);
    const Lanes pivot = hn::Sub(diagonal, load(explained + lane));
    if (!hn::AllTrue(Tag(), hn::Gt(pivot, hn::Mul(rounding, diagonal)))) return false;
    store(hn::Div(hn::Set(Tag(), 1), hn::Sqrt(pivot)), row + i * lanes + lane);
  }
  return true;
}

bool factorize(Size size, double* a) {
  const auto row = [a](Size i) { return a + entry_of(i, 0); };
  Size known = 0;  // The rows that do not fill a group of four are the short ones at the top.
  for (Size i = 0; i < size; ++i) {
    if ((size - i) % 4 == 0)
      substitute_four(a, known = i, row(i), row(i + 1), row(i + 2), row(i + 3));
    if (!finish_row(a, i, known)) return false;
  }
  return true;
}

void solve(Size size, const double* lower, Size count, Size stride, double* b) {
  for (; count >= 4; count -= 4, b += 4 * stride) {
    substitute_four(lower, size, b, b + stride, b + 2 * stride, b + 3 * stride);
  }
  for (; count > 0; --count, b += stride) substitute(lower, 0, size, b);
}

void last_row(Size size, const double* lower, double* u) {
  for (Size k = 0; k < size * lanes; ++k) u[k] = k < (size - 1) * lanes ? 0 : 1;
  for (Size i = size - 1; i >= 0; --i) {
    const double* row = lower + entry_of(i, 0);
    for (Size lane = 0; lane < lanes; lane += width()) {
      const Size at = i * lanes + lane;
      const Lanes entry = hn::Mul(load(u + at), load(row + at));
      store(entry, u + at);
      for (Size k = lane; k < at; k += lanes) {
        store(hn::NegMulAdd(load(row + k), entry, load(u + k)), u + k);
      }
    }
  }
}

void multiply_add(Size size, double factor, const double* a, const double* b, double* out) {
  const Lanes scale = hn::Set(Tag(), factor);
  for (Size k = 0; k < size * lanes; k += width()) {
    store(hn::MulAdd(hn::Mul(scale, load(a + k)), load(b + k), load(out + k)), out + k);
  }
}

}  // namespace

const LaneOperations* operations() {
  static const LaneOperations table = {factorize, solve, last_row, multiply_add, dot};
  return &table;
}

}  // namespace kriga::vecchia::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga::vecchia {

HWY_EXPORT(operations);
const LaneOperations& lane_operations() { return *HWY_DYNAMIC_DISPATCH(operations)(); }

}  // namespace kriga::vecchia
#endif
