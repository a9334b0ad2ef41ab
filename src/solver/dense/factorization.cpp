#include "solver/dense/factorization.hpp"

#include <cmath>

#include "kernel/blocks.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

std::optional<Factorization> Factorization::of(const Problem& problem, const Vector& theta,
                                               double jitter, TiledMatrix storage) {
  const Dataset& data = *problem.data;
  if (storage.size() != data.size()) storage = TiledMatrix(data.size());
  Factorization result{
      problem, TileProgram(problem.program, theta), {}, jitter, std::move(storage), {}, {}};
  result.points = result.kernel.embed(data.x, Role::observation);
  if (!result.lower.factorize(result.covariance()) || !result.estimate()) return std::nullopt;
  return result;
}

std::optional<Factorization> Factorization::extended(
    const std::shared_ptr<const Dataset>& data) const {
  // The mean may have changed with the new rows, and with it H and y at the old ones.
  const Dataset& old = *problem.data;
  const bool same_mean = data->basis.cols() == old.basis.cols() &&
                         data->basis.topRows(size()) == old.basis && data->y.head(size()) == old.y;
  Factorization result{{problem.program, data},
                       kernel,
                       kernel.embed(data->x, Role::observation),
                       jitter,
                       lower,
                       same_mean ? whitened : Matrix(),
                       {}};
  if (!result.lower.extend(data->size(), result.covariance()) || !result.estimate()) {
    return std::nullopt;
  }
  return result;
}

TiledMatrix::Fill Factorization::covariance() const {
  return [this](Index row, Index column, View block) {
    fill_block(kernel, {points, row, block.rows()}, {points, column, block.cols()}, block);
    if (row != column) return;
    const double noise = noise_of(kernel.theta());
    for (Index i = 0; i < block.rows(); ++i) {
      block(i, i) += noise * noise + problem.data->error_variance[row + i];
      block(i, i) += jitter * block(i, i);
    }
  };
}

bool Factorization::estimate() {
  const Dataset& data = *problem.data;
  const Index count = data.basis.cols();
  const Index known = whitened.rows();
  const Matrix earlier = std::move(whitened);
  whitened.resize(size(), count + 1);
  whitened.leftCols(count) = data.basis;
  whitened.col(count) = data.y;
  // Rows that were whitened before an extension stay so, up to the tile that grew.
  const Index first = known / lower.tile_size();
  const Index kept = lower.start(first);
  if (kept > 0) whitened.topRows(kept) = earlier.topRows(kept);
  for (Index i = first; i < lower.tiles(); ++i) {
    for (Index k = 0; k < first; ++k) {
      gemm(-1, lower.tile(i, k), Op::plain, whitened.middleRows(lower.start(k), lower.extent(k)),
           Op::plain, 1, whitened.middleRows(lower.start(i), lower.extent(i)));
    }
  }
  lower.solve(whitened, kept);

  std::optional<MeanEstimate> found = estimate_mean(whitened.leftCols(count), whitened.col(count));
  if (!found) return false;
  mean = std::move(*found);
  return std::isfinite(mean.residual.squaredNorm());
}

double Factorization::log_likelihood() const {
  return -(mean.residual.squaredNorm() + lower.log_determinant() +
           static_cast<double>(size()) * log_two_pi) /
         2;
}

Matrix Factorization::unwhiten(Matrix b) const {
  lower.solve_transposed(b);
  return b;
}

Matrix Factorization::apply_precision(Matrix b) const {
  lower.solve(b);
  gemm(-1, mean.directions, Op::plain, inner_product(mean.directions, b), Op::plain, 1, b);
  return unwhiten(std::move(b));
}

}  // namespace kriga
