// The matrix operations of one filter step, for the best instruction set of this processor.
//
// A column has `stride` entries: a multiple of four, with at least one zero after the states. A is
// given by its three upper diagonals, one column each. Operations with A read up to two entries
// beyond either end of a matrix, which must be finite.
#pragma once

#include <cstddef>

namespace kriga::state_space {

using Size = std::ptrdiff_t;

struct Algebra {
  /// m ← A m
  void (*advance)(Size stride, Size columns, const double* a, double* m);
  /// m ← Aᵀ m
  void (*retreat)(Size stride, Size columns, const double* a, double* m);
  /// out ← A p Aᵀ, where out may be p.
  void (*advance_both)(Size stride, Size columns, const double* a, const double* p, double* out);
  /// n ← Aᵀ n A
  void (*retreat_both)(Size stride, Size columns, const double* a, double* n);
  /// out ← m v
  void (*multiply)(Size stride, Size columns, const double* m, const double* v, double* out);
  /// out_j ← m_j · v_j for columns m_j, and v_j = v + j · step.
  void (*dots)(Size stride, Size columns, const double* m, const double* v, Size step, double* out);
  /// out ← m + sign · u vᵀ, where out may be m.
  void (*add_outer)(Size stride, Size columns, const double* m, double sign, const double* u,
                    const double* v, double* out);
};

const Algebra& algebra();
/// For an A whose fourth column is the diagonal below the main one: A(j, j − 1) in row j.
const Algebra& oscillating_algebra();

}  // namespace kriga::state_space
