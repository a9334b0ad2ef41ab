#include "solver/dense/factorization.hpp"

#include <cmath>

#include "kernel/blocks.hpp"
#include "numeric/fewer_rows.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

std::optional<Factorization> Factorization::of(const Process& process, const Vector& theta,
                                               const Measurements& measurements, double jitter,
                                               std::shared_ptr<DenseFactor> storage) {
  const Rows& rows = *process.rows;
  if (!storage) storage = make_factor(rows.measurement_count());
  Factorization result{process,
                       measurements,
                       TileProgram(process.program, theta),
                       {},
                       jitter,
                       std::move(storage),
                       {},
                       {}};
  result.points = result.kernel.embed(rows.x, Role::observation);
  if (const auto& seen = rows.slopes)
    result.slopes = {result.kernel, take_rows(rows.x, seen->row), seen->direction};
  if (!result.lower->factorize(result) || !result.estimate()) return std::nullopt;
  return result;
}

std::optional<Factorization> Factorization::extended(const Process& grown,
                                                     const Measurements& more) const {
  if (grown.rows->slopes) return std::nullopt;  // New rows would come before the old slopes.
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
                       nullptr,
                       same_mean ? whitened : Matrix(),
                       {}};
  result.lower = lower->extended(result);
  if (!result.lower || !result.estimate()) return std::nullopt;
  return result;
}

std::optional<Factorization> Factorization::without(const std::vector<Index>& gone,
                                                    const Process& fewer,
                                                    const Measurements& left) const {
  if (slopes.size() > 0 || !is_worth_dropping(size(), std::ssize(gone))) return std::nullopt;
  Factorization result{fewer,  left,
                       kernel, kernel.embed(fewer.rows->x, Role::observation),
                       jitter, lower->without(gone),
                       {},     {}};
  if (!result.lower || !result.estimate()) return std::nullopt;
  return result;
}

void Factorization::fill_prior(Index row, Index column, View block) const {
  const Index n = rows();
  const Index top = std::clamp<Index>(n - row, 0, block.rows());
  const Index left = std::clamp<Index>(n - column, 0, block.cols());
  const Index bottom = block.rows() - top;
  const Index right = block.cols() - left;
  const PointRange values{points, column, left};
  const Probes below(slopes, row + top - n, bottom);
  if (top > 0) fill_block(kernel, {points, row, top}, values, block.topLeftCorner(top, left));
  if (bottom > 0) fill_slope_block(kernel, below, values, block.bottomLeftCorner(bottom, left));
  if (bottom > 0 && right > 0) {
    fill_slope_block(kernel, below, {slopes, column + left - n, right},
                     block.bottomRightCorner(bottom, right));
  }
}

double Factorization::with_noise(Index row, double prior) const {
  const double sum =
      prior + (row < rows() ? measurements.variance[row] : slope_variance(row - rows()));
  return sum + jitter * sum;
}

void Factorization::fill_covariance(Index row, Index column, View block) const {
  fill_prior(row, column, block);
  for (Index i = 0; row == column && i < block.rows(); ++i)
    block(i, i) = with_noise(row + i, block(i, i));
}

double Factorization::slope_variance(Index slope) const {
  return std::pow(measurements.slope_noise * process.rows->slopes->unit[slope], 2);
}

void Factorization::fill_cross(Probes with, View out, Index node) const {
  if (with.tangents == nullptr) {
    fill_block(kernel, points, with, out.topRows(rows()), node);
  } else {
    Matrix turned(with.count, rows());
    fill_slope_block(kernel, with, points, turned, node);
    out.topRows(rows()) = turned.transpose();
  }
  if (slopes.size() > 0)
    fill_slope_block(kernel, slopes, with, out.bottomRows(slopes.size()), node);
}

Matrix Factorization::cross(Probes with, Index node) const {
  Matrix block(size(), with.count);
  fill_cross(with, block, node);
  return block;
}

bool Factorization::estimate() {
  const Index count = process.rows->basis.cols();
  const Matrix known = std::move(whitened);
  whitened.resize(size(), count + 1);
  whitened.topLeftCorner(rows(), count) = process.rows->basis;
  whitened.col(count).head(rows()) = *measurements.values;
  if (const auto& seen = process.rows->slopes) {
    whitened.bottomLeftCorner(seen->size(), count) = seen->basis;
    whitened.col(count).tail(seen->size()) = seen->value;
  }
  lower->continue_solve(known, whitened);

  std::optional<MeanEstimate> found = estimate_mean(whitened.leftCols(count), whitened.col(count));
  if (!found) return false;
  mean = std::move(*found);
  return std::isfinite(mean.residual.squaredNorm());
}

Matrix Factorization::unwhiten(Matrix b) const {
  lower->solve_transposed(b);
  return b;
}

}  // namespace kriga
