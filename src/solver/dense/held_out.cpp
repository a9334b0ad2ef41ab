#include "solver/dense/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// L⁻¹ times the unit vectors of `rows`.
std::unique_ptr<Slab> inverse_columns(const DenseFactor& lower, const std::vector<Index>& rows) {
  std::unique_ptr<Slab> columns = lower.units(rows);
  columns->solve(std::ranges::min(rows));
  return columns;
}

}  // namespace

Vector inverse_diagonal(const DenseFactor& lower) {
  Vector diagonal(lower.size());
  lower.for_slabs(lower.size(), [&](Index first, Index count) {
    std::vector<Index> rows(count);
    std::iota(rows.begin(), rows.end(), first);
    diagonal.segment(first, count) = inverse_columns(lower, rows)->squared_norms();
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
  // Small folds are solved together, a slab at a time.
  const bool on_host = at.lower->device().empty();
  std::vector<std::size_t> batches;
  const auto slab_width = static_cast<std::size_t>(at.lower->slab_width());
  std::size_t width = slab_width;
  for (std::size_t fold = 0; fold < folds.size(); width += folds[fold++].size()) {
    const Index size = std::ssize(folds[fold]);
    require_memory(24.0 * static_cast<double>(size * (on_host ? at.size() : size)), "a fold");
    if (width + folds[fold].size() <= slab_width) continue;
    batches.push_back(fold);
    width = 0;
  }
  batches.push_back(folds.size());

  Moments result(at.rows());
  at.lower->for_each(std::ssize(batches) - 1, [&](Index batch) {
    std::vector<Index> rows;
    for (std::size_t fold = batches[batch]; fold < batches[batch + 1]; ++fold) {
      rows.insert(rows.end(), folds[fold].begin(), folds[fold].end());
    }
    if (rows.empty()) return;
    // With Q projected out, the Gram matrix of these columns is a block of P.
    const std::unique_ptr<Slab> root = inverse_columns(*at.lower, rows);
    const Vector whole = root->squared_norms();
    root->subtract(at.mean.directions, root->against(at.mean.directions));
    const Vector kept = root->squared_norms();
    Index first = 0;
    for (std::size_t fold = batches[batch]; fold < batches[batch + 1]; ++fold) {
      const Index size = std::ssize(folds[fold]);
      Matrix block = size == 1 ? Matrix(kept.segment(first, 1)) : root->gram(first, size);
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
    const Matrix factor = at.lower->block(first, first, size, size);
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
  constexpr Index at_a_time = 192;
  result.weights = outer_product(product(precision, by_alpha), alpha);
  parallel_blocks(n, at_a_time, [&](Index first, Index count) {
    gemm(-1, half, Op::plain, precision.middleCols(first, count), Op::plain, -1,
         result.weights.middleCols(first, count));
  });
  half = result.weights.transpose();
  result.weights = (result.weights + half) / 2;
  return result;
}

}  // namespace kriga
