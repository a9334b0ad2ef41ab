// Cholesky algebra on eight small systems at once, one in each SIMD lane. An entry of a vector is
// eight consecutive numbers, and a lower triangle is stored row after row.
#pragma once

#include <cstddef>

namespace kriga::vecchia {

constexpr std::ptrdiff_t lanes = 8;

constexpr std::ptrdiff_t entry_of(std::ptrdiff_t row, std::ptrdiff_t column) {
  return (row * (row + 1) / 2 + column) * lanes;
}

struct LaneOperations {
  using Size = std::ptrdiff_t;

  /// a ← L with L Lᵀ = a, but with 1/L_ii on the diagonal. False if in some lane a is not positive
  /// definite beyond rounding.
  bool (*factorize)(Size size, double* a);
  /// b ← L⁻¹ b, for `count` vectors that lie `stride` numbers apart.
  void (*solve)(Size size, const double* lower, Size count, Size stride, double* b);
  /// u ← the last row of L⁻¹
  void (*last_row)(Size size, const double* lower, double* u);
  /// out += factor · a ∘ b
  void (*multiply_add)(Size size, double factor, const double* a, const double* b, double* out);
  /// out ← aᵀb, one entry.
  void (*dot)(Size size, const double* a, const double* b, double* out);
};

/// For the best instruction set that this processor has.
const LaneOperations& lane_operations();

}  // namespace kriga::vecchia
