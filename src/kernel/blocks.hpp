// Blocks of a covariance matrix and of its derivatives, of any size, on the calling thread.
// A block whose two ranges are the same lies on the diagonal, and only its lower triangle counts.
#pragma once

#include <algorithm>

#include "kernel/tile_program.hpp"

namespace kriga {

/// Cuts a block into tiles: visit(pairs, first row, first column, rows without padding).
void for_each_tile(PointRange a, PointRange b, bool lower_only, const auto& visit) {
  const Index width = std::clamp<Index>(b.count, 1, lane_padding);
  const Index height = tile_capacity / width / lane_padding * lane_padding;
  for (Index j = 0; j < b.count; j += width) {
    for (Index i = lower_only ? j : 0; i < a.count; i += height) {
      const Index rows = std::min(height, a.count - i);
      visit(Pairs{.a = a.points.data() + a.first + i,
                  .b = b.points.data() + b.first + j,
                  .a_stride = a.points.stride(),
                  .b_stride = b.points.stride(),
                  .rows = padded(rows),
                  .columns = std::min(width, b.count - j)},
            i, j, rows);
    }
  }
}

/// The tile of (x_a, x_b), (x_a+1, x_b+1) and so on, `count` pairs in all.
inline Pairs paired(const Points& x, Index a, Index b, Index count) {
  return {.a = x.data() + a,
          .b = x.data() + b,
          .a_stride = x.stride(),
          .b_stride = x.stride(),
          .rows = padded(count),
          .paired = true};
}

/// out = K(a, b), of the whole kernel or of one node.
void fill_block(const TileProgram& kernel, PointRange a, PointRange b, View out, Index node = -1);
/// out(i) = k(x_i, x_i)
void fill_diagonal(const TileProgram& kernel, PointRange x, Eigen::Ref<Vector> out,
                   Index node = -1);
Vector diagonal_of(const TileProgram& kernel, PointRange x, Index node = -1);
/// K(points, rows) · weights, with little of K in memory at a time.
Matrix kernel_times(const TileProgram& kernel, PointRange points, PointRange rows,
                    const ConstView& weights);
/// K(x, x), whole.
Matrix gram_of(const TileProgram& kernel, const Points& x);

/// Sums over blocks of the derivatives D_p = ∂K(a, b)/∂ log θ_p.
class DerivativeSums {
 public:
  /// `a_vector` and `b_vector` have one entry a point, or are both empty if no products are needed.
  /// The diagonal of a block on the diagonal is multiplied by `diagonal_factor`.
  DerivativeSums(const TileProgram& kernel, const Wanted& wanted, const Vector& a_vector,
                 const Vector& b_vector, double diagonal_factor = 1);

  /// Adds one block. Its weights W may be empty.
  void add(PointRange a, PointRange b, const ConstView& weights);

  /// Σ W ∘ D_p for each p, with entries on the diagonal counted half.
  const Vector& pulled_back() const { return pulled_back_; }
  /// Column p is D_p b_vector, and of the second D_pᵀ a_vector, over the blocks that were added.
  Matrix a_products() const { return a_products_.topRows(a_size_); }
  const Matrix& b_products() const { return b_products_; }

 private:
  const TileProgram& kernel_;
  const Wanted& wanted_;
  Index a_size_;
  Vector a_vector_;  ///< Padded.
  const Vector& b_vector_;
  double diagonal_factor_;
  Vector pulled_back_;
  Matrix a_products_;
  Matrix b_products_;
};

}  // namespace kriga
