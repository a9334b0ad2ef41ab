// The Matérn profile of any smoothness ν, from Taylor's polynomials on the eighths of s's octaves.
// families/matern.cpp makes them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "kernel/tile_operations.hpp"

namespace kriga {

/// In powers of (s − middle) · scale, which is within ±1.
struct MaternPiece {
  /// Below the first s is as good as 0, and from the second k is.
  static constexpr double least_s = 0x1p-120;
  static constexpr double most_s = 0x1p16;
  /// A piece shares a double's exponent and the first three bits of its fraction.
  static constexpr int shift = 49;
  static constexpr std::uint64_t first = std::bit_cast<std::uint64_t>(least_s) >> shift;
  static constexpr std::uint64_t count = (std::bit_cast<std::uint64_t>(most_s) >> shift) - first;
  /// Each term is at most a 17th of the one before.
  static constexpr int terms = 12;
  using Polynomial = std::array<double, terms>;

  double middle = 0;
  double scale = 0;
  Polynomial value = {};
  Polynomial by_log_nu = {};
};

/// Its even and odd terms apart, so that the two chains overlap.
KRIGA_PORTABLE inline double polynomial_at(const MaternPiece::Polynomial& coefficients, double t) {
  double even = coefficients[MaternPiece::terms - 2];
  double odd = coefficients[MaternPiece::terms - 1];
  for (int n = MaternPiece::terms - 4; n >= 0; n -= 2) {
    even = even * (t * t) + coefficients[n];
    odd = odd * (t * t) + coefficients[n + 1];
  }
  return even + odd * t;
}

/// `pieces[k]` is the k-th from `least_s` up.
template <typename Pieces>
KRIGA_PORTABLE ProfileEntry matern_entry(double nu, Pieces& pieces, double s, bool with_slopes) {
  if (!(s >= MaternPiece::least_s && s < MaternPiece::most_s)) {
    const double value = s < MaternPiece::least_s ? 1 : 0;
    // Up to ν = 1 the slope is infinite at 0, where all that it multiplies vanishes faster.
    return {value, nu > 1 ? value * nu / (nu - 1) : 0};
  }
  const MaternPiece& piece =
      pieces[(std::bit_cast<std::uint64_t>(s) >> MaternPiece::shift) - MaternPiece::first];
  const double t = (s - piece.middle) * piece.scale;
  if (!with_slopes) return {polynomial_at(piece.value, t)};
  MaternPiece::Polynomial lowered = {};
  for (int n = 1; n < MaternPiece::terms; ++n) lowered[n - 1] = n * piece.value[n];
  return {polynomial_at(piece.value, t), -2 * piece.scale * polynomial_at(lowered, t),
          polynomial_at(piece.by_log_nu, t)};
}

}  // namespace kriga
