#include "solver/dense/factorization.hpp"

#include <cmath>

#include "kernel/blocks.hpp"

namespace kriga {

std::optional<Factorization> Factorization::of(const Process& process, const Vector& theta,
                                               const Measurements& measurements, double jitter,
                                               TiledMatrix storage) {
  const Rows& rows = *process.rows;
  if (storage.size() != rows.size()) storage = TiledMatrix(rows.size());
  Factorization result{process,
                       measurements,
                       TileProgram(process.program, theta),
                       {},
                       jitter,
                       std::move(storage),
                       {},
                       {}};
  result.points = result.kernel.embed(rows.x, Role::observation);
  if (!result.lower.factorize(result.covariance()) || !result.estimate()) return std::nullopt;
  return result;
}

std::optional<Factorization> Factorization::extended(const Process& grown,
                                                     const Measurements& more) const {
  // The mean may have changed with the new rows, and with it H and y at the old ones.
  const Rows& rows = *grown.rows;
  const Matrix& basis = process.rows->basis;
  const bool same_mean = rows.basis.cols() == basis.cols() && rows.basis.topRows(size()) == basis &&
                         more.values->head(size()) == *measurements.values;
  Factorization result{grown,
                       more,
                       kernel,
                       kernel.embed(rows.x, Role::observation),
                       jitter,
                       lower,
                       same_mean ? whitened : Matrix(),
                       {}};
  if (!result.lower.extend(rows.size(), result.covariance()) || !result.estimate())
    return std::nullopt;
  return result;
}

TiledMatrix::Fill Factorization::covariance() const {
  return [this](Index row, Index column, View block) {
    fill_block(kernel, {points, row, block.rows()}, {points, column, block.cols()}, block);
    if (row != column) return;
    for (Index i = 0; i < block.rows(); ++i) {
      block(i, i) += measurements.variance[row + i];
      block(i, i) += jitter * block(i, i);
    }
  };
}

bool Factorization::estimate() {
  const Index count = process.rows->basis.cols();
  const Matrix known = std::move(whitened);
  whitened.resize(size(), count + 1);
  whitened.leftCols(count) = process.rows->basis;
  whitened.col(count) = *measurements.values;
  lower.continue_solve(known, whitened);

  std::optional<MeanEstimate> found = estimate_mean(whitened.leftCols(count), whitened.col(count));
  if (!found) return false;
  mean = std::move(*found);
  return std::isfinite(mean.residual.squaredNorm());
}

Matrix Factorization::unwhiten(Matrix b) const {
  lower.solve_transposed(b);
  return b;
}

}  // namespace kriga
