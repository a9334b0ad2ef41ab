#include "solver/dense/derivatives.hpp"

#include <algorithm>

#include "kernel/blocks.hpp"
#include "numeric/threads.hpp"

namespace kriga {

namespace {

/// The part of C from these observed slopes' rows up to the diagonal.
void add_slope_rows(const Factorization& at, const Wanted& wanted, const WeightBlocks& weights,
                    const Vector& v, Probes slopes, CovarianceDerivatives& sums) {
  const Index top = at.rows() + slopes.first;
  Matrix weight = Matrix::Zero(slopes.count, top + slopes.count);
  if (weights) weights(top, 0, weight);
  // Each entry counts for its mirror image too, and so the diagonal by half.
  Matrix shares = Matrix::Ones(weight.rows(), weight.cols());
  shares.rightCols(slopes.count).triangularView<Eigen::StrictlyUpper>().setZero();
  shares.rightCols(slopes.count).diagonal().setConstant((1 + at.jitter) / 2);
  const auto add = [&](Index p, Index row, Index column, double derivative) {
    derivative *= shares(row, column);
    sums.pulled_back[p] += 2 * weight(row, column) * derivative;
    if (v.size() == 0) return;
    sums.applied(top + row, p) += derivative * v[column];
    sums.applied(column, p) += derivative * v[top + row];
  };
  const auto add_block = [&](Probes others, Index offset) {
    differentiate_slope_block(at.kernel, wanted, slopes, others,
                              [&](Index p, Index row, Index column, const auto& derivative) {
                                for (Index i = 0; i < derivative.size(); ++i)
                                  add(p, row + i, offset + column, derivative[i]);
                              });
  };
  add_block(at.points, 0);
  add_block({at.slopes, 0, slopes.first + slopes.count}, at.rows());
  for (Index i = 0; i < slopes.count && wanted.back(); ++i)
    add(std::ssize(wanted) - 1, i, top + i, 2 * at.slope_variance(slopes.first + i));
}

void add_slopes(const Factorization& at, const Wanted& wanted, const WeightBlocks& weights,
                const Vector& v, CovarianceDerivatives& total) {
  constexpr Index height = 16;
  const Index count = at.slopes.size();
  const Index stripes = std::clamp<Index>(count / (4 * height), 1, 32);
  const CovarianceDerivatives none{Vector::Zero(std::ssize(wanted)),
                                   Matrix::Zero(v.size(), std::ssize(wanted))};
  std::vector parts(stripes, none);
  parallel_for(stripes, [&](Index stripe) {
    for (Index first = stripe * height; first < count; first += stripes * height) {
      check_interrupt();
      add_slope_rows(at, wanted, weights, v, {at.slopes, first, std::min(height, count - first)},
                     parts[stripe]);
    }
  });
  total.applied.conservativeResizeLike(none.applied);
  for (const CovarianceDerivatives& part : parts) {
    total.pulled_back += part.pulled_back;
    total.applied += part.applied;
  }
}

}  // namespace

Matrix average_information(const TiledMatrix& inverse, const Matrix& mean_part, const Matrix& u) {
  Matrix applied = -product(mean_part, inner_product(mean_part, u));
  inverse.multiply_add(u, applied);
  Matrix information = inner_product(u, applied) / 2;
  symmetrize(information);
  return information;
}

Vector diagonal_entries(const TiledMatrix& matrix) {
  Vector diagonal(matrix.size());
  for (Index i = 0; i < matrix.size(); ++i) matrix.read(i, i, diagonal.segment(i, 1));
  return diagonal;
}

WeightBlocks likelihood_weights(const TiledMatrix& inverse, const Matrix& alpha) {
  return [&inverse, &alpha](Index row, Index column, View block) {
    inverse.read(row, column, block);
    gemm(0.5, alpha.middleRows(row, block.rows()), Op::plain,
         alpha.middleRows(column, block.cols()), Op::transposed,
         -0.5 * static_cast<double>(alpha.cols()), block);
  };
}

CovarianceDerivatives differentiate_covariance(const Factorization& at, const Wanted& wanted,
                                               const WeightBlocks& weights, const Vector& v) {
  const Index n = at.rows();
  const Vector of_rows = v.head(std::min(n, v.size()));
  const Index side = at.lower.tile_size();
  const Index along = (n + side - 1) / side;

  // Tiles are dealt to stripes, each with sums of its own: 24n bytes a parameter, so that the
  // stripes together stay under n²/2 bytes or 32 MB.
  const Index tiles = along * (along + 1) / 2;
  const Index affordable = std::max(n / 48, (Index{32} << 20) / 24 / n) / std::ssize(wanted);
  const Index stripes = std::min(tiles, std::clamp<Index>(affordable, 2, 32));
  std::vector<CovarianceDerivatives> parts(stripes);
  Vector diagonal = Vector::Zero(n);  // Of W.
  parallel_for(stripes, [&](Index stripe) {
    DerivativeSums sums(at.kernel, wanted, of_rows, of_rows, 1 + at.jitter);
    Matrix weight;
    // The diagonal's tiles are half the work, so they come last.
    for (Index band = (along - 1) * side, tile = 0; band >= 0; band -= side) {
      for (Index j = 0; j + band < n; j += side, ++tile) {
        if (tile % stripes != stripe) continue;
        check_interrupt();
        const PointRange rows{at.points, j + band, std::min(side, n - j - band)};
        const PointRange columns{at.points, j, std::min(side, n - j)};
        if (weights) {
          weight.resize(rows.count, columns.count);
          weights(rows.first, j, weight);
          if (band == 0) diagonal.segment(j, rows.count) = weight.diagonal();
        }
        sums.add(rows, columns, weight);
      }
    }
    parts[stripe] = {2 * sums.pulled_back(), sums.a_products() + sums.b_products()};
  });

  CovarianceDerivatives total = std::move(parts.front());
  for (Index stripe = 1; stripe < stripes; ++stripe) {
    total.pulled_back += parts[stripe].pulled_back;
    total.applied += parts[stripe].applied;
  }
  for (Index p = at.kernel.theta().size(); const PerRow& slope : at.measurements.slopes) {
    const double factor = wanted[p] ? 1 + at.jitter : 0;
    total.pulled_back[p] = factor * (slope.segment(0, n) * diagonal.array()).sum();
    total.applied.col(p++) = factor * slope.segment(0, of_rows.size()) * of_rows.array();
  }
  if (at.slopes.size() > 0) add_slopes(at, wanted, weights, v, total);
  return total;
}

}  // namespace kriga
