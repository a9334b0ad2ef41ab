// With a diagonal below the main one, no order of rows leaves each unwritten until it is last
// needed. So these go an entry at a time, and carry the one that they have just replaced.
#include <algorithm>
#include <utility>

#include "solver/state_space/algebra.hpp"

namespace kriga::state_space {
namespace {

void advance_carrying(Size stride, Size columns, const double* a, double* m) {
  for (Size j = 0; j < columns; ++j, m += stride) {
    double before = 0;
    for (Size i = 0; i < stride; ++i) {
      before = std::exchange(m[i], a[3 * stride + i] * before + a[i] * m[i] +
                                       a[stride + i] * m[i + 1] + a[2 * stride + i] * m[i + 2]);
    }
  }
}

void retreat_carrying(Size stride, Size columns, const double* a, double* m) {
  for (Size j = 0; j < columns; ++j, m += stride) {
    double after = 0;
    for (Size i = stride - 2; i >= 0; --i) {
      after =
          std::exchange(m[i], a[3 * stride + i + 1] * after + a[i] * m[i] +
                                  a[stride + i - 1] * m[i - 1] + a[2 * stride + i - 2] * m[i - 2]);
    }
  }
}

template <auto apply>
void on_both_sides(Size stride, Size columns, const double* a, double* m) {
  for (int side = 0; side < 2; ++side) {
    apply(stride, columns, a, m);
    for (Size j = 0; j < columns; ++j) {
      for (Size i = 0; i < j; ++i) std::swap(m[j * stride + i], m[i * stride + j]);
    }
  }
}

}  // namespace

const Algebra& oscillating_algebra() {
  static const Algebra table = [] {
    Algebra ops = algebra();
    ops.advance = advance_carrying;
    ops.retreat = retreat_carrying;
    ops.advance_both = [](Size stride, Size columns, const double* a, const double* p,
                          double* out) {
      if (out != p) std::copy_n(p, stride * columns, out);
      on_both_sides<advance_carrying>(stride, columns, a, out);
    };
    ops.retreat_both = on_both_sides<retreat_carrying>;
    return ops;
  }();
  return table;
}

}  // namespace kriga::state_space
