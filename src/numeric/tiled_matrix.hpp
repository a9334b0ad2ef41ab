// The lower triangle of a symmetric matrix in square tiles, and its Cholesky algebra.
//
// The tiles hold `Real`s, and all that goes in or out is double. Floats take half the time and the
// memory. Their range is narrow, so what becomes one is first scaled by a power of 2.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "numeric/blas.hpp"

namespace kriga {

/// False if a pivot is so small, beside the entry that it came from, that it is rounding error.
bool pivots_are_sound(const Vector& pivots, const Vector& entries);

/// Writes the block of the matrix whose top left entry is (row, column). Above the diagonal it
/// may write anything or nothing.
using TileFill = std::function<void(Index row, Index column, View block)>;

template <typename Real>
class TiledMatrix {
 public:
  static constexpr bool is_double = std::is_same_v<Real, double>;

  explicit TiledMatrix(Index size = 0);

  Index size() const { return size_; }
  /// The side of the squares that are quickest to `read`.
  Index tile_size() const { return tile_size_; }

  /// Becomes the L that `fill` writes.
  void assign(const TileFill& fill);
  /// Becomes L with L Lᵀ = A, in n³/3 flops. False if A is not positive definite beyond rounding.
  [[nodiscard]] bool factorize(const TileFill& fill);
  /// Grows L to the factor of a larger A that has the old one at its top left, in O(n²) a row.
  /// Whole tiles stay shared with any copy, which is not changed.
  [[nodiscard]] bool extend(Index new_size, const TileFill& fill);
  /// The factor of A without these rows and columns, which ascend, in O(n²) each.
  TiledMatrix without(const std::vector<Index>& gone) const;
  /// L becomes A⁻¹, in place, in 2n³/3 flops.
  void invert();
  /// c ← c + A⁻¹ b, once inverted; in double precision, whatever the tiles hold.
  void multiply_add(const ConstView& b, View c) const;

  /// b ← L⁻¹ b, where the rows of b before `first` are zero.
  void solve(View b, Index first = 0) const;
  /// b ← L⁻¹ b, where the first rows of the result are known from before an `extend`.
  void continue_solve(const Matrix& known, View b) const;
  /// b ← L⁻ᵀ b
  void solve_transposed(View b) const;
  Vector diagonal() const;
  /// The part of the lower triangle in a rectangle, with zeros above the diagonal.
  void read(Index row, Index column, View block) const;

 private:
  using Tile = MatrixOf<Real>;

  /// Along one side.
  Index tiles() const { return (size_ + tile_size_ - 1) / tile_size_; }
  Index start(Index tile) const { return tile * tile_size_; }
  Index extent(Index tile) const { return std::min(tile_size_, size_ - start(tile)); }
  Tile& tile(Index i, Index j) const { return *tiles_[i * (i + 1) / 2 + j]; }
  /// Forward substitution in the tiles from this row and this column of them.
  void substitute(View b, Index first_row, Index first_column) const;
  void fill_tile(Index i, Index j, const TileFill& fill, double unit);
  bool factorize_from(Index first_tile, const TileFill& fill);

  Index size_;
  Index tile_size_;
  std::vector<std::shared_ptr<Tile>> tiles_;
  double unit_ = 1;  ///< The matrix is this times its tiles.
};

// Only doubles have these.
template <>
bool TiledMatrix<double>::extend(Index new_size, const TileFill& fill);
template <>
TiledMatrix<double> TiledMatrix<double>::without(const std::vector<Index>& gone) const;

}  // namespace kriga
