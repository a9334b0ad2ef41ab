// The SIMD steps that every kernel is made of. Each works on a whole small tile, which is stored by
// columns with its rows padded to a multiple of `lane_padding`.
#pragma once

#include <cstddef>

#include "kernel/portable.hpp"

namespace kriga {

constexpr std::ptrdiff_t lane_padding = 8;
constexpr std::ptrdiff_t padded(std::ptrdiff_t rows) {
  return (rows + lane_padding - 1) / lane_padding * lane_padding;
}

/// The pairs of points in a tile. Coordinate c of point i is at a[c · a_stride + i], and may be
/// read into the padding.
struct Pairs {
  const double* a = nullptr;
  const double* b = nullptr;
  std::ptrdiff_t a_stride = 0;
  std::ptrdiff_t b_stride = 0;
  std::ptrdiff_t rows = 0;  ///< Padded.
  std::ptrdiff_t columns = 1;
  /// Entry i of the one column is (a_i, b_i). Otherwise entry (i, j) is (a_i, b_j).
  bool paired = false;

  std::ptrdiff_t size() const { return rows * columns; }
  /// The same pairs, counting coordinates from `first`.
  Pairs from(std::ptrdiff_t first) const {
    Pairs shifted = *this;
    shifted.a += first * a_stride;
    shifted.b += first * b_stride;
    return shifted;
  }
};

enum class Metric { distance, product };

/// All but the last two are in formulas.hpp.
enum class Formula {
  rbf,
  matern12,
  matern32,
  matern52,
  rational_quadratic,
  spherical,
  cosine,
  equality,
  line,
  power,
  wiener,
  damped_walk,
  oscillation,
  matern
};

struct ProfileSettings {
  double variance = 1;
  double shape = 0;
  int degree = 0;
};

/// A profile at one s and at unit variance, as in a `ProfileTile`.
struct ProfileEntry {
  double value = 0;
  double slope = 0;
  double shape_slope = 0;
};

/// `value` holds s, and then variance · profile(s).
struct ProfileTile {
  std::ptrdiff_t size = 0;
  double* value = nullptr;
  double* slope = nullptr;        ///< −2 ∂value/∂s, unless null.
  double* shape_slope = nullptr;  ///< ∂value/∂ log shape, unless null.

  void set(std::ptrdiff_t i, double variance, const ProfileEntry& entry) const {
    value[i] = variance * entry.value;
    if (slope != nullptr) slope[i] = variance * entry.slope;
    if (shape_slope != nullptr) shape_slope[i] = variance * entry.shape_slope;
  }
};

void evaluate_formula(Formula formula, const ProfileSettings& settings, const ProfileTile& tile);

/// Products of a tile D with vectors, which are added to what is there.
struct Products {
  const double* row_vector = nullptr;     ///< One entry a row.
  const double* column_vector = nullptr;  ///< One entry a column.
  double* row_sums = nullptr;             ///< += factor · D column_vector
  double* column_sums = nullptr;          ///< += factor · Dᵀ row_vector
  double factor = 1;
};

struct TileOperations {
  using Size = std::ptrdiff_t;

  const char* target;

  /// out = weight ∘ Σ_c pair(a_c, b_c) · scale_c² over the first `count` coordinates. A null weight
  /// is 1.
  void (*measure)(const Pairs& pairs, Metric metric, Size count, const double* scales,
                  const double* weight, double* out);
  /// out = weight ∘ Σ_c (a_c − b_c)(a_t − b_t) · scale_c², with t = `stored` + c: half the rate at
  /// which a squared distance changes as each coordinate c moves at the speed that is stored in t.
  /// For a product, that is ½ Σ_c (a_c b_t + a_t b_c) · scale_c².
  void (*drift)(const Pairs& pairs, Metric metric, Size count, Size stored, const double* scales,
                const double* weight, double* out);

  void (*add)(Size size, const double* a, const double* b, double* out);
  void (*multiply)(Size size, const double* a, const double* b, double* out);
  double (*dot)(Size size, const double* a, const double* b);
  void (*apply)(Size rows, Size columns, const double* tile, const Products& products);

  /// In place, on any size: exp(−v/2), and cos 2πv.
  void (*gaussian)(Size size, double* values);
  void (*cosine)(Size size, double* values);
};

/// For the best instruction set that this processor has.
const TileOperations& tile_operations();

}  // namespace kriga
