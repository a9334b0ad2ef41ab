#include "solver/state_space/algebra.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/state_space/algebra_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kriga::state_space::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, 4> tag;
using Lanes = hn::Vec<decltype(tag)>;

HWY_INLINE Size lanes() { return static_cast<Size>(hn::Lanes(tag)); }
HWY_INLINE Lanes at(const double* from) { return hn::LoadU(tag, from); }

/// Rows i of some columns ← own · m_i + next · m_{i + step} + last · m_{i + 2 step}
HWY_INLINE void mix_rows(Size stride, Size columns, Lanes own, Lanes next, Lanes last, Size step,
                         double* m) {
  const auto all = [](Lanes v, double value)
                       HWY_ATTR { return hn::AllTrue(tag, hn::Eq(v, hn::Set(tag, value))); };
  if (!all(last, 0)) {
    for (Size j = 0; j < columns; ++j, m += stride) {
      const Lanes near = hn::MulAdd(next, at(m + step), hn::Mul(own, at(m)));
      hn::StoreU(hn::MulAdd(last, at(m + 2 * step), near), tag, m);
    }
  } else if (!all(own, 1) || !all(next, 0)) {
    for (Size j = 0; j < columns; ++j, m += stride) {
      hn::StoreU(hn::MulAdd(next, at(m + step), hn::Mul(own, at(m))), tag, m);
    }
  }
}

/// out ← own · v + next · (v + step) + last · (v + 2 step), with no look at a column weighted by 0.
HWY_INLINE void mix_columns(Size stride, double own, double next, double last, const double* v,
                            Size step, double* out) {
  const Lanes first = hn::Set(tag, own);
  if (next == 0) {
    for (Size i = 0; i < stride && (own != 1 || out != v); i += lanes()) {
      hn::StoreU(hn::Mul(first, at(v + i)), tag, out + i);
    }
    return;
  }
  const Lanes second = hn::Set(tag, next);
  const Lanes third = hn::Set(tag, last);
  const double* far = last == 0 ? v : v + 2 * step;
  for (Size i = 0; i < stride; i += lanes()) {
    const Lanes near = hn::MulAdd(second, at(v + step + i), hn::Mul(first, at(v + i)));
    hn::StoreU(hn::MulAdd(third, at(far + i), near), tag, out + i);
  }
}

// Upwards here and downwards in `retreat`, so that no entry is needed after it was written.
void advance(Size stride, Size columns, const double* a, double* m) {
  for (Size i = 0; i < stride; i += lanes()) {
    mix_rows(stride, columns, at(a + i), at(a + stride + i), at(a + 2 * stride + i), 1, m + i);
  }
}

void retreat(Size stride, Size columns, const double* a, double* m) {
  for (Size i = stride - lanes(); i >= 0; i -= lanes()) {
    mix_rows(stride, columns, at(a + i), at(a + stride + i - 1), at(a + 2 * stride + i - 2), -1,
             m + i);
  }
}

/// So many columns stay in the first-level cache between the two halves of the work.
constexpr Size group = 16;

void advance_both(Size stride, Size columns, const double* a, const double* p, double* out) {
  for (Size first = 0; first < columns; first += group) {
    const Size end = HWY_MIN(first + group, columns);
    for (Size j = first; j < end; ++j) {
      mix_columns(stride, a[j], a[stride + j], a[2 * stride + j], p + j * stride, stride,
                  out + j * stride);
    }
    advance(stride, end - first, a, out + first * stride);
  }
}

void retreat_both(Size stride, Size columns, const double* a, double* n) {
  for (Size end = columns; end > 0; end -= group) {
    const Size first = HWY_MAX(end - group, 0);
    for (Size j = end - 1; j >= first; --j) {
      mix_columns(stride, a[j], a[stride + j - 1], a[2 * stride + j - 2], n + j * stride, -stride,
                  n + j * stride);
    }
    retreat(stride, end - first, a, n + first * stride);
  }
}

void multiply(Size stride, Size columns, const double* m, const double* v, double* out) {
  for (Size i = 0; i < stride; i += lanes()) {
    const double* row = m + i;
    Lanes first = hn::Zero(tag), second = first, third = first, fourth = first;
    Size j = 0;
    for (; j + 4 <= columns; j += 4, row += 4 * stride) {  // Four sums hide each other's latency.
      first = hn::MulAdd(hn::Set(tag, v[j]), at(row), first);
      second = hn::MulAdd(hn::Set(tag, v[j + 1]), at(row + stride), second);
      third = hn::MulAdd(hn::Set(tag, v[j + 2]), at(row + 2 * stride), third);
      fourth = hn::MulAdd(hn::Set(tag, v[j + 3]), at(row + 3 * stride), fourth);
    }
    for (; j < columns; ++j, row += stride) first = hn::MulAdd(hn::Set(tag, v[j]), at(row), first);
    hn::StoreU(hn::Add(hn::Add(first, second), hn::Add(third, fourth)), tag, out + i);
  }
}

void dots(Size stride, Size columns, const double* m, const double* v, Size step, double* out) {
  const auto total = [](Lanes sum) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(tag, sum)); };
  Size j = 0;
  for (; j + 4 <= columns; j += 4, m += 4 * stride, v += 4 * step) {
    Lanes first = hn::Zero(tag), second = first, third = first, fourth = first;
    for (Size i = 0; i < stride; i += lanes()) {
      first = hn::MulAdd(at(m + i), at(v + i), first);
      second = hn::MulAdd(at(m + stride + i), at(v + step + i), second);
      third = hn::MulAdd(at(m + 2 * stride + i), at(v + 2 * step + i), third);
      fourth = hn::MulAdd(at(m + 3 * stride + i), at(v + 3 * step + i), fourth);
    }
    out[j] = total(first);
    out[j + 1] = total(second);
    out[j + 2] = total(third);
    out[j + 3] = total(fourth);
  }
  for (; j < columns; ++j, m += stride, v += step) {
    Lanes sum = hn::Zero(tag);
    for (Size i = 0; i < stride; i += lanes()) sum = hn::MulAdd(at(m + i), at(v + i), sum);
    out[j] = total(sum);
  }
}

void add_outer(Size stride, Size columns, const double* m, double sign, const double* u,
               const double* v, double* out) {
  for (Size j = 0; j < columns; ++j, m += stride, out += stride) {
    if (v[j] == 0 && m == out) continue;
    const Lanes weight = hn::Set(tag, sign * v[j]);
    for (Size i = 0; i < stride; i += lanes()) {
      hn::StoreU(hn::MulAdd(weight, at(u + i), at(m + i)), tag, out + i);
    }
  }
}

}  // namespace

const Algebra* algebra_table() {
  static const Algebra table = {advance,  retreat, advance_both, retreat_both,
                                multiply, dots,    add_outer};
  return &table;
}

}  // namespace kriga::state_space::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga::state_space {

HWY_EXPORT(algebra_table);
const Algebra& algebra() { return *HWY_DYNAMIC_DISPATCH(algebra_table)(); }

}  // namespace kriga::state_space
#endif
