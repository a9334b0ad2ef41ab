#include "kernel/blocks.hpp"

#include <array>

namespace kriga {
namespace {

bool on_diagonal(PointRange a, PointRange b) {
  return &a.points == &b.points && a.first == b.first && a.count == b.count;
}

void fill_tiles(const TileProgram& kernel, PointRange a, PointRange b, bool lower_only, View out,
                Index node) {
  for_each_tile(a, b, lower_only, [&](const Pairs& pairs, Index i, Index j, Index rows) {
    const double* values = kernel.evaluate(pairs, node);
    for (Index c = 0; c < pairs.columns; ++c) {
      std::copy_n(values + c * pairs.rows, rows, &out(i, j + c));
    }
  });
}

}  // namespace

void fill_block(const TileProgram& kernel, PointRange a, PointRange b, View out, Index node) {
  fill_tiles(kernel, a, b, on_diagonal(a, b), out, node);
}

void fill_diagonal(const TileProgram& kernel, PointRange x, Eigen::Ref<Vector> out, Index node) {
  for (Index i = 0; i < x.count; i += tile_capacity) {
    const Index rows = std::min(tile_capacity, x.count - i);
    const Pairs pairs = paired(x.points, x.first + i, x.first + i, rows);
    std::copy_n(kernel.evaluate(pairs, node), rows, &out[i]);
  }
}

Vector diagonal_of(const TileProgram& kernel, PointRange x, Index node) {
  Vector diagonal(x.count);
  fill_diagonal(kernel, x, diagonal, node);
  return diagonal;
}

Matrix kernel_times(const TileProgram& kernel, PointRange points, PointRange rows,
                    const ConstView& weights) {
  constexpr Index height = 512;
  constexpr Index width = 32;
  Matrix sums = Matrix::Zero(points.count, weights.cols());
  Matrix storage(std::min(height, rows.count), std::min(width, points.count));
  for (Index j = 0; j < points.count; j += width) {
    const PointRange some{points.points, points.first + j, std::min(width, points.count - j)};
    for (Index i = 0; i < rows.count; i += height) {
      const Index count = std::min(height, rows.count - i);
      View block = storage.topLeftCorner(count, some.count);
      fill_tiles(kernel, {rows.points, rows.first + i, count}, some, false, block, -1);
      gemm(1, block, Op::transposed, weights.middleRows(i, count), Op::plain, 1,
           sums.middleRows(j, some.count));
    }
  }
  return sums;
}

Matrix gram_of(const TileProgram& kernel, const Points& x) {
  Matrix gram(x.size(), x.size());
  fill_block(kernel, x, x, gram);
  symmetrize(gram);
  return gram;
}

DerivativeSums::DerivativeSums(const TileProgram& kernel, const Wanted& wanted,
                               const Vector& a_vector, const Vector& b_vector,
                               double diagonal_factor)
    : kernel_(kernel),
      wanted_(wanted),
      a_size_(a_vector.size()),
      a_vector_(Vector::Zero(a_size_ + lane_padding)),
      b_vector_(b_vector),
      diagonal_factor_(diagonal_factor),
      pulled_back_(Vector::Zero(std::ssize(wanted))),
      a_products_(Matrix::Zero(a_vector_.size(), std::ssize(wanted))),
      b_products_(Matrix::Zero(b_vector.size(), std::ssize(wanted))) {
  a_vector_.head(a_size_) = a_vector;
}

void DerivativeSums::add(PointRange a, PointRange b, const ConstView& weights) {
  const TileOperations& operations = tile_operations();
  const bool symmetric = on_diagonal(a, b);
  alignas(64) std::array<double, tile_capacity> weight;
  alignas(64) std::array<double, tile_capacity> seed;
  Pairs tile;
  Index row = 0;
  Index column = 0;
  const TileProgram::DerivativeSink sink = [&](Index p, double factor, const double* derivative) {
    if (weights.size() > 0) {
      pulled_back_[p] += factor * operations.dot(tile.size(), derivative, weight.data());
    }
    if (a_size_ > 0) {
      operations.apply(tile.rows, tile.columns, derivative,
                       {.row_vector = &a_vector_[row],
                        .column_vector = &b_vector_[column],
                        .row_sums = &a_products_(row, p),
                        .column_sums = &b_products_(column, p),
                        .factor = factor});
    }
  };
  for_each_tile(a, b, symmetric, [&](const Pairs& pairs, Index i, Index j, Index rows) {
    tile = pairs;
    row = a.first + i;
    column = b.first + j;
    // The seed switches off the padding and whatever lies above the diagonal.
    const bool crosses = symmetric && i == j;
    const bool masked = crosses || rows < pairs.rows;
    if (masked) {
      Eigen::Map<Matrix> mask(seed.data(), pairs.rows, pairs.columns);
      mask.setOnes();
      mask.bottomRows(pairs.rows - rows).setZero();
      for (Index c = 0; crosses && c < pairs.columns; ++c) {
        mask.col(c).head(c).setZero();
        mask(c, c) = diagonal_factor_ / 2;
      }
      std::fill_n(weight.begin(), pairs.size(), 0.0);
    }
    for (Index c = 0; weights.size() > 0 && c < pairs.columns; ++c) {
      const Index top = crosses ? c : 0;
      std::copy_n(weights.col(j + c).data() + i + top, rows - top, &weight[c * pairs.rows + top]);
    }
    kernel_.differentiate(pairs, wanted_, masked ? seed.data() : nullptr, sink);
  });
}

}  // namespace kriga
