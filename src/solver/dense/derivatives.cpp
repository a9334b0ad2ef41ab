#include "solver/dense/derivatives.hpp"

#include <algorithm>

#include "numeric/threads.hpp"

namespace kriga {

namespace {

/// The part of C from these observed slopes' rows up to the diagonal.
void add_slope_rows(const Factorization& at, const Wanted& wanted, const DerivativeWeights& weights,
                    const Vector& v, Probes slopes, CovarianceDerivatives& sums) {
  const Index top = at.rows() + slopes.first;
  Matrix weight = Matrix::Zero(slopes.count, top + slopes.count);
  if (weights) read_weights(*at.lower, weights, top, 0, weight);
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

void add_slopes(const Factorization& at, const Wanted& wanted, const DerivativeWeights& weights,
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

Vector diagonal_weights(const Factorization& at, const DerivativeWeights& weights) {
  if (weights.whole != nullptr) return weights.whole->diagonal();
  if (weights.alpha == nullptr) return Vector::Zero(at.size());
  return weights.alpha->rowwise().squaredNorm() / 2 + weights.share() * at.lower->diagonal();
}

}  // namespace

Matrix average_information(const DenseFactor& inverse, const Matrix& mean_part, const Matrix& u) {
  Matrix applied = -product(mean_part, inner_product(mean_part, u));
  inverse.multiply_add(u, applied);
  Matrix information = inner_product(u, applied) / 2;
  symmetrize(information);
  return information;
}

LowRank thin_information(const DenseFactor& inverse, const Matrix& mean_part, const Matrix& u) {
  Matrix precision = inverse.block(0, 0, u.rows(), u.rows());
  syrk(-1, mean_part, Op::plain, 1, precision);
  const Matrix root = semidefinite_root(std::move(precision), 0);
  return {Vector::Zero(u.cols()), inner_product(u, root), Vector::Constant(root.cols(), 0.5)};
}

void read_weights(const DenseFactor& inverse, const DerivativeWeights& weights, Index row,
                  Index column, View block) {
  if (weights.whole != nullptr) {
    block = weights.whole->block(row, column, block.rows(), block.cols());
    return;
  }
  inverse.read(row, column, block);
  gemm(0.5, weights.alpha->middleRows(row, block.rows()), Op::plain,
       weights.alpha->middleRows(column, block.cols()), Op::transposed, weights.share(), block);
}

CovarianceDerivatives differentiate_covariance(const Factorization& at, const Wanted& wanted,
                                               const DerivativeWeights& weights, const Vector& v) {
  const Index n = at.rows();
  const Vector of_rows = v.head(std::min(n, v.size()));
  CovarianceDerivatives total = at.lower->differentiate(at, wanted, weights, of_rows);
  const Vector diagonal = diagonal_weights(at, weights).head(n);
  for (Index p = at.kernel.theta().size(); const PerRow& slope : at.measurements.slopes) {
    const double factor = wanted[p] ? 1 + at.jitter : 0;
    total.pulled_back[p] = factor * (slope.segment(0, n) * diagonal.array()).sum();
    total.applied.col(p++) = factor * slope.segment(0, of_rows.size()) * of_rows.array();
  }
  if (at.slopes.size() > 0) add_slopes(at, wanted, weights, v, total);
  return total;
}

}  // namespace kriga
