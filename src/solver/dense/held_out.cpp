#include "solver/dense/held_out.hpp"

#include <cmath>

#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

constexpr Index panel_width = 192;

/// (I − QQᵀ) L⁻¹ times the unit vectors of `rows`, so that its Gram matrix is a block of P.
/// `whole` receives each column's squared norm before the projection.
Matrix precision_root(const Factorization& at, const std::vector<Index>& rows, Vector& whole) {
  Matrix root = Matrix::Zero(at.size(), std::ssize(rows));
  whole.resize(root.cols());
  parallel_blocks(root.cols(), panel_width, [&](Index first, Index count) {
    auto panel = root.middleCols(first, count);
    for (Index k = 0; k < count; ++k) panel(rows[first + k], k) = 1;
    at.lower.solve(panel, *std::min_element(&rows[first], &rows[first] + count));
    whole.segment(first, count) = panel.colwise().squaredNorm();
    const Matrix& directions = at.mean.directions;
    gemm(-1, directions, Op::plain, inner_product(directions, panel), Op::plain, 1, panel);
  });
  return root;
}

}  // namespace

Vector inverse_diagonal(const TiledMatrix& lower) {
  Vector diagonal(lower.size());
  parallel_blocks(lower.size(), lower.tile_size(), [&](Index first, Index count) {
    Matrix panel = Matrix::Zero(lower.size(), count);
    panel.middleRows(first, count).setIdentity();
    lower.solve(panel, first);
    diagonal.segment(first, count) = panel.colwise().squaredNorm();
  });
  return diagonal;
}

Folds with_slopes(const Factorization& at, Folds folds) {
  const auto& slopes = at.process.rows->slopes;
  for (std::vector<Index>& fold : folds) {
    for (std::size_t k = 0, rows = slopes ? fold.size() : 0; k < rows; ++k) {
      for (auto [slope, end] = slopes->of_row(fold[k]); slope < end; ++slope)
        fold.push_back(at.rows() + slope);
    }
  }
  return folds;
}

Moments dense_held_out(const Factorization& at, const Folds& of_rows, const Vector& alpha) {
  const Folds folds = with_slopes(at, of_rows);
  // Small folds are solved together, a panel at a time.
  std::vector<std::size_t> batches;
  std::size_t width = panel_width;
  for (std::size_t fold = 0; fold < folds.size(); width += folds[fold++].size()) {
    require_memory(8.0 * static_cast<double>(at.size() * std::ssize(folds[fold])) * 3, "a fold");
    if (width + folds[fold].size() <= panel_width) continue;
    batches.push_back(fold);
    width = 0;
  }
  batches.push_back(folds.size());

  Moments result(at.rows());
  parallel_for(std::ssize(batches) - 1, [&](Index batch) {
    std::vector<Index> rows;
    for (std::size_t fold = batches[batch]; fold < batches[batch + 1]; ++fold) {
      rows.insert(rows.end(), folds[fold].begin(), folds[fold].end());
    }
    Vector whole;
    const Matrix root = precision_root(at, rows, whole);
    Index first = 0;
    for (std::size_t fold = batches[batch]; fold < batches[batch + 1]; ++fold) {
      const Index size = std::ssize(folds[fold]);
      Matrix block = Matrix::Zero(size, size);
      syrk(1, root.middleCols(first, size), Op::transposed, 0, block);
      if (!potrf(block) ||
          (at.mean.directions.cols() > 0 &&
           (block.diagonal().array().square() < 1e-14 * whole.segment(first, size).array())
               .any())) {
        refuse_undetermined_fold();
      }
      const Matrix covariance = inverse_from_factor(std::move(block));
      const Vector residual = product(covariance, take_rows(alpha, folds[fold]));
      for (Index k = 0; k < std::ssize(of_rows[fold]); ++k) {
        const Index row = folds[fold][k];
        result.mean[row] = (*at.measurements.values)[row] - residual[k];
        result.variance[row] = covariance(k, k);
      }
      first += size;
    }
  });
  return result;
}

Moments dense_forward(const Factorization& at, const std::vector<Index>& starts) {
  const Index count = at.whitened.cols() - 1;
  Moments result(at.size());
  parallel_for(std::ssize(starts), [&](Index block) {
    const Index first = starts[block];
    const Index size = (block + 1 < std::ssize(starts) ? starts[block + 1] : at.size()) - first;
    const std::optional<MeanEstimate> mean =
        estimate_mean(at.whitened.topLeftCorner(first, count), at.whitened.col(count).head(first));
    if (!mean) refuse_undetermined_fold();
    const Matrix factor = at.lower.block(first, first, size, size);
    // What the earlier rows leave unexplained of the basis and of y.
    const Matrix fresh = product(factor, at.whitened.middleRows(first, size));
    Matrix doubt = fresh.leftCols(count);
    trsm(Side::right, mean->factor, Op::transposed, doubt);
    result.mean.segment(first, size) = at.measurements.values->segment(first, size) -
                                       fresh.col(count) +
                                       product(fresh.leftCols(count), mean->coefficients);
    result.variance.segment(first, size) =
        factor.rowwise().squaredNorm() + doubt.rowwise().squaredNorm();
  });
  return result;
}

// In reverse mode: the density's derivatives by e and S give those by α_I and P_II, and then
// dP = −P dC P and dα = −P dC α give those by C.
std::optional<HeldOutDensity> held_out_density(const Matrix& precision, const Folds& folds,
                                               const Vector& alpha, bool with_weights) {
  const Index n = alpha.size();
  HeldOutDensity result;
  Vector by_alpha = Vector::Zero(n);
  Matrix half = with_weights ? Matrix::Zero(n, n) : Matrix();  // P · ∂ value/∂P
  for (const std::vector<Index>& fold : folds) {
    const Index size = std::ssize(fold);
    Matrix columns(n, size);
    for (Index k = 0; k < size; ++k) columns.col(k) = precision.col(fold[k]);
    Matrix block = take_rows(columns, fold);
    if (!potrf(block)) return std::nullopt;
    const Matrix covariance = inverse_from_factor(std::move(block));
    const Vector residual = product(covariance, take_rows(alpha, fold));
    Vector by_residual(size);
    Matrix scaled = covariance;  // S · diag(∂ value/∂S_ii)
    for (Index k = 0; k < size; ++k) {
      const double variance = covariance(k, k);
      const double squared_z = residual[k] * residual[k] / variance;
      result.value -= (squared_z + std::log(variance) + log_two_pi) / 2;
      by_residual[k] = -residual[k] / variance;
      scaled.col(k) *= (squared_z - 1) / (2 * variance);
    }
    if (!with_weights) continue;
    const Vector fold_by_alpha = product(covariance, by_residual);
    const Matrix by_block = -product(scaled, covariance) - outer_product(fold_by_alpha, residual);
    const Matrix part = product(columns, by_block);
    for (Index k = 0; k < size; ++k) {
      by_alpha[fold[k]] = fold_by_alpha[k];
      half.col(fold[k]) = part.col(k);
    }
  }
  if (!with_weights) return result;
  result.weights = outer_product(product(precision, by_alpha), alpha);
  parallel_blocks(n, panel_width, [&](Index first, Index count) {
    gemm(-1, half, Op::plain, precision.middleCols(first, count), Op::plain, -1,
         result.weights.middleCols(first, count));
  });
  half = result.weights.transpose();
  result.weights = (result.weights + half) / 2;
  return result;
}

}  // namespace kriga
