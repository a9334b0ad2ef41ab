#include "numeric/tiled_matrix.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "numeric/fewer_rows.hpp"
#include "numeric/precision.hpp"
#include "numeric/task_graph.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// Large enough for gemm to near its peak, small enough to leave tasks for every thread, and even,
/// so that the last tile is no sliver.
Index choose_tile_size(Index n, Index lanes) {
  if (n <= 128) return 128;
  const Index target = n <= 768 ? 128 : n <= 1536 ? 192 : n <= 3072 ? 256 : 384;
  const Index tiles = (n + target - 1) / target;
  return ((n + tiles - 1) / tiles + lanes - 1) / lanes * lanes;
}

/// A power of 2, so that to divide by it changes no digit.
double unit_of(double size) { return std::isnormal(size) ? std::ldexp(1.0, std::ilogb(size)) : 1; }

double first_entry(const TileFill& fill) {
  Matrix first(1, 1);
  fill(0, 0, first);
  return first(0, 0);
}

/// Room that this thread's next call takes over.
Eigen::Map<Matrix> scratch(Index rows, Index columns) {
  thread_local Vector storage;
  if (storage.size() < rows * columns) storage.setZero(rows * columns);
  return {storage.data(), rows, columns};
}

View in_double(Matrix& tile) { return tile; }
View in_double(const MatrixOf<float>& tile) {
  View wide = scratch(tile.rows(), tile.cols());
  convert(tile.size(), tile.data(), 1, wide.data());
  return wide;
}

/// b ← factor · what `work` makes of b in place. That is linear, and takes each column alone.
template <typename Real>
void in_precision(View b, double factor, const auto& work) {
  if constexpr (std::is_same_v<Real, double>) {
    work(b);
  } else {
    // BLAS adds up a few last columns in another order, and here that would show.
    constexpr Index together = 8;
    MatrixOf<Real> own(b.rows(), (b.cols() + together - 1) / together * together);
    own.rightCols(own.cols() - b.cols()).setZero();
    Vector units(b.cols());
    for (Index j = 0; j < b.cols(); ++j) {
      units[j] = unit_of(b.col(j).cwiseAbs().maxCoeff());
      convert(b.rows(), b.col(j).data(), 1 / units[j], own.col(j).data());
    }
    work(own);
    for (Index j = 0; j < b.cols(); ++j)
      convert(b.rows(), own.col(j).data(), factor * units[j], b.col(j).data());
  }
}

}  // namespace

bool pivots_are_sound(const Vector& pivots, const Vector& entries) {
  constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
  return (pivots.array().square() > rounding * entries.array()).all();
}

template <typename Real>
TiledMatrix<Real>::TiledMatrix(Index size)
    : size_(size), tile_size_(choose_tile_size(size, 64 / sizeof(Real))) {
  for (Index i = 0; i < tiles(); ++i) {
    for (Index j = 0; j <= i; ++j) tiles_.push_back(std::make_shared<Tile>(extent(i), extent(j)));
  }
}

template <typename Real>
void TiledMatrix<Real>::assign(const TileFill& fill) {
  unit_ = is_double ? 1 : unit_of(first_entry(fill));
  parallel_for(tiles(), [&](Index i) {
    for (Index j = 0; j <= i; ++j) fill_tile(i, j, fill, unit_);
  });
}

template <typename Real>
void TiledMatrix<Real>::fill_tile(Index i, Index j, const TileFill& fill, double unit) {
  if constexpr (is_double) {
    fill(start(i), start(j), tile(i, j));
  } else {
    const View block = scratch(extent(i), extent(j));
    fill(start(i), start(j), block);
    convert(block.size(), block.data(), 1 / unit, tile(i, j).data());
  }
}

template <typename Real>
bool TiledMatrix<Real>::factorize(const TileFill& fill) {
  unit_ = is_double ? 1 : unit_of(std::sqrt(first_entry(fill)));
  return factorize_from(0, fill);
}

// Left-looking: each tile is filled and takes all its updates while it is in cache.
template <typename Real>
bool TiledMatrix<Real>::factorize_from(Index first_tile, const TileFill& fill) {
  std::atomic<bool> failed = false;
  std::vector<Vector> diagonals(tiles());
  TaskGraph graph;
  const auto add = [&](std::initializer_list<TaskGraph::Resource> reads, Tile& target, auto work) {
    graph.add(reads, &target, [&failed, work] {
      if (!failed) work();
    });
  };
  for (Index j = 0; j < tiles(); ++j) {
    for (Index i = std::max(j, first_tile); i < tiles(); ++i) {
      Tile& target = tile(i, j);
      add({}, target, [&, i, j] {
        fill_tile(i, j, fill, unit_ * unit_);
        if (i == j) diagonals[i] = target.diagonal().template cast<double>();
      });
      for (Index k = 0; k < j; ++k) {
        add({&tile(i, k), &tile(j, k)}, target, [&, i, j, k] {
          if (i == j) return syrk<Real>(-1, tile(i, k), Op::plain, 1, target);
          gemm<Real>(-1, tile(i, k), Op::plain, tile(j, k), Op::transposed, 1, target);
        });
      }
      if (i == j) {
        add({}, target, [&, i] {
          if (!potrf<Real>(target) ||
              !pivots_are_sound(target.diagonal().template cast<double>(), diagonals[i]))
            failed = true;
        });
      } else {
        add({&tile(j, j)}, target,
            [&, j] { trsm<Real>(Side::right, tile(j, j), Op::transposed, target); });
      }
    }
  }
  graph.run();
  return !failed;
}

template <>
bool TiledMatrix<double>::extend(Index new_size, const TileFill& fill) {
  // First the rows that fit in the last, ragged row of tiles: [B D] = [A₂₁ L⁻ᵀ, chol(A₂₂ − B Bᵀ)].
  const Index old_size = size_;
  const Index last = tiles() - 1;
  const Index added = std::min(new_size, start(last + 1)) - old_size;
  if (added > 0) {
    Matrix rows(added, old_size);
    Matrix corner(added, added);
    fill(old_size, 0, rows);
    fill(old_size, old_size, corner);
    const Vector diagonal = corner.diagonal();
    Matrix columns = rows.transpose();
    solve(columns);
    syrk(-1, columns, Op::transposed, 1, corner);
    if (!potrf(corner) || !pivots_are_sound(corner.diagonal(), diagonal)) return false;

    const Index kept = extent(last);
    size_ += added;
    parallel_for(last + 1, [&](Index j) {
      const Matrix& old = tile(last, j);
      auto grown = std::make_shared<Tile>(extent(last), extent(j));
      grown->topLeftCorner(kept, old.cols()) = old;
      grown->bottomLeftCorner(added, old.cols()) =
          columns.middleRows(start(j), old.cols()).transpose();
      if (j == last) grown->bottomRightCorner(added, added) = corner;
      tiles_[last * (last + 1) / 2 + j] = std::move(grown);
    });
  }
  if (size_ == new_size) return true;
  size_ = new_size;
  for (Index i = last + 1; i < tiles(); ++i) {
    for (Index j = 0; j <= i; ++j) tiles_.push_back(std::make_shared<Tile>(extent(i), extent(j)));
  }
  return factorize_from(last + 1, fill);
}

template <>
TiledMatrix<double> TiledMatrix<double>::without(const std::vector<Index>& gone) const {
  TiledMatrix fewer(size_ - std::ssize(gone));
  const Index side = fewer.tile_size_;
  drop_from_factor(size_, gone, std::bind_front(&TiledMatrix::read, this),
                   [&](Index column, const ConstView& entries) {
                     for (Index i = column / side; i < fewer.tiles(); ++i) {
                       fewer.tile(i, column / side).col(column % side) =
                           entries.middleRows(fewer.start(i), fewer.extent(i));
                     }
                   });
  return fewer;
}

template <typename Real>
void TiledMatrix<Real>::invert() {
  TaskGraph graph;
  // M = L⁻¹, from M L = I: M(i,j) = −(Σ_{k>j} M(i,k) L(k,j)) M(j,j), last column and last row
  // first.
  for (Index j = tiles() - 1; j >= 0; --j) {
    Tile& pivot = tile(j, j);
    graph.add({}, &pivot, [&] { trtri<Real>(pivot); });
    for (Index i = tiles() - 1; i > j; --i) {
      Tile& target = tile(i, j);
      graph.add({&tile(i, i)}, &target,
                [&, i] { trmm<Real>(Side::left, 1, tile(i, i), Op::plain, target); });
      for (Index k = i - 1; k > j; --k) {
        graph.add({&tile(i, k), &tile(k, j)}, &target, [&, i, j, k] {
          gemm<Real>(1, tile(i, k), Op::plain, tile(k, j), Op::plain, 1, target);
        });
      }
      graph.add({&pivot}, &target, [&] { trmm<Real>(Side::right, -1, pivot, Op::plain, target); });
    }
  }
  // A⁻¹ = Mᵀ M: A⁻¹(i,j) = Σ_{k≥i} M(k,i)ᵀ M(k,j), first row first.
  for (Index i = 0; i < tiles(); ++i) {
    for (Index j = 0; j <= i; ++j) {
      Tile& target = tile(i, j);
      if (i == j) {
        graph.add({}, &target, [&] { lauum<Real>(target); });
      } else {
        graph.add({&tile(i, i)}, &target,
                  [&, i] { trmm<Real>(Side::left, 1, tile(i, i), Op::transposed, target); });
      }
      for (Index k = i + 1; k < tiles(); ++k) {
        graph.add({&tile(k, i), &tile(k, j)}, &target, [&, i, j, k] {
          if (i == j) return syrk<Real>(1, tile(k, i), Op::transposed, 1, target);
          gemm<Real>(1, tile(k, i), Op::transposed, tile(k, j), Op::plain, 1, target);
        });
      }
      if (i == j) graph.add({}, &target, [&] { symmetrize<Real>(target); });
    }
  }
  graph.run();
  unit_ = 1 / (unit_ * unit_);
}

template <typename Real>
void TiledMatrix<Real>::multiply_add(const ConstView& b, View c) const {
  parallel_for(tiles(), [&](Index i) {
    for (Index j = 0; j < tiles(); ++j) {
      gemm(unit_, in_double(tile(std::max(i, j), std::min(i, j))),
           j <= i ? Op::plain : Op::transposed, b.middleRows(start(j), extent(j)), Op::plain, 1,
           c.middleRows(start(i), extent(i)));
    }
  });
}

template <typename Real>
void TiledMatrix<Real>::solve(View b, Index first) const {
  substitute(b, first / tile_size_, first / tile_size_);
}

template <typename Real>
void TiledMatrix<Real>::continue_solve(const Matrix& known, View b) const {
  const Index whole = is_double ? known.rows() / tile_size_ : 0;
  if (whole > 0) b.topRows(start(whole)) = known.topRows(start(whole));
  substitute(b, whole, 0);
}

template <typename Real>
void TiledMatrix<Real>::substitute(View b, Index first_row, Index first_column) const {
  in_precision<Real>(b, 1 / unit_, [&](ViewOf<Real> x) {
    const auto part = [&](Index i) { return x.middleRows(start(i), extent(i)); };
    for (Index i = first_row; i < tiles(); ++i) {
      for (Index k = first_column; k < i; ++k) {
        gemm<Real>(-1, tile(i, k), Op::plain, part(k), Op::plain, 1, part(i));
      }
      trsm<Real>(Side::left, tile(i, i), Op::plain, part(i));
    }
  });
}

template <typename Real>
void TiledMatrix<Real>::solve_transposed(View b) const {
  in_precision<Real>(b, 1 / unit_, [&](ViewOf<Real> x) {
    const auto part = [&](Index i) { return x.middleRows(start(i), extent(i)); };
    for (Index i = tiles() - 1; i >= 0; --i) {
      for (Index k = i + 1; k < tiles(); ++k) {
        gemm<Real>(-1, tile(k, i), Op::transposed, part(k), Op::plain, 1, part(i));
      }
      trsm<Real>(Side::left, tile(i, i), Op::transposed, part(i));
    }
  });
}

template <typename Real>
Vector TiledMatrix<Real>::diagonal() const {
  Vector entries(size_);
  for (Index i = 0; i < tiles(); ++i)
    entries.segment(start(i), extent(i)) = tile(i, i).diagonal().template cast<double>();
  return unit_ * entries;
}

template <typename Real>
void TiledMatrix<Real>::read(Index row, Index column, View block) const {
  const Index end = row + block.rows();
  for (Index j = column; j < column + block.cols(); ++j) {
    block.col(j - column).head(std::clamp(j, row, end) - row).setZero();
    for (Index i = std::max(row, j); i < end;) {
      const Index within = i % tile_size_;
      const Index run = std::min(tile_size_ - within, end - i);
      const Real* from = &tile(i / tile_size_, j / tile_size_)(within, j % tile_size_);
      if constexpr (is_double) {
        std::copy_n(from, run, &block(i - row, j - column));
      } else {
        convert(run, from, unit_, &block(i - row, j - column));
      }
      i += run;
    }
  }
}

template class TiledMatrix<float>;
template class TiledMatrix<double>;

}  // namespace kriga
