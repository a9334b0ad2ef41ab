#include "design/surrogate.hpp"

#include <array>
#include <cmath>

#include "kernel/blocks.hpp"
#include "numeric/statistics.hpp"
#include "solver/solver.hpp"

namespace kriga::design {

Surrogate::Surrogate(TileProgram kernel, double noise, Matrix features, const Vector& values)
    : kernel_(std::move(kernel)),
      noise_(noise),
      features_(std::move(features)),
      points_(kernel_.embed(features_, Role::function)),
      whitener_(Matrix::Zero(values.size(), values.size())),
      residual_(values) {
  prior_ = diagonal_of(kernel_, {points_, 0, 1})[0];
  least_jitter(
      [&](double jitter) {
        fill_block(kernel_, points_, points_, whitener_);
        noise_ = noise + jitter * prior_;
        whitener_.diagonal().array() += noise_;
        return potrf(whitener_);
      },
      1e-14);
  trsm(Side::left, whitener_, Op::plain, residual_);
  trtri(whitener_);
  whitener_.triangularView<Eigen::StrictlyUpper>().setZero();
}

Forecast Surrogate::at(const Matrix& features) const {
  Forecast result{
      kernel_.embed(features, Role::function), Matrix(points_.size(), features.rows()), {}, {}};
  fill_block(kernel_, points_, result.points, result.whitened);
  trmm(Side::left, 1, whitener_, Op::plain, result.whitened);
  result.mean = inner_product(result.whitened, residual_);
  // Rounding decides anything smaller.
  result.variance = (prior_ - result.whitened.colwise().squaredNorm().array()).max(1e-15 * prior_);
  return result;
}

Vector Surrogate::mean_at(const Matrix& features) const {
  Matrix cross(points_.size(), features.rows());
  fill_block(kernel_, points_, kernel_.embed(features, Role::function), cross);
  return inner_product(cross, inner_product(whitener_, residual_));
}

Matrix Surrogate::covariance(const Forecast& a, const Forecast& b) const {
  Matrix result(a.points.size(), b.points.size());
  if (&a == &b) {
    result = gram_of(kernel_, a.points);
  } else {
    fill_block(kernel_, a.points, b.points, result);
  }
  gemm(-1, a.whitened, Op::transposed, b.whitened, Op::plain, 1, result);
  return result;
}

Vector Surrogate::paired_covariance(const Forecast& a, const Forecast& b) const {
  Vector result = -a.whitened.cwiseProduct(b.whitened).colwise().sum();
  for (Index i = 0; i < result.size(); i += tile_capacity) {
    const Index count = std::min(tile_capacity, result.size() - i);
    Pairs pairs = paired(a.points, i, i, count);
    pairs.b = b.points.data() + i;
    result.segment(i, count) += Eigen::Map<const Vector>(kernel_.evaluate(pairs), count);
  }
  return result;
}

// With c = L⁻ᵀ(by_mean · residual + by_whitened), it is Σ_i c_i ∂k(x_i, x)/∂x, and each term of the
// kernel gives slope · (x_i − x)/length².
Matrix Surrogate::gradient(const Forecast& at, const Vector& by_mean, Matrix by_whitened) const {
  Matrix& pull = by_whitened;
  pull.noalias() += residual_ * by_mean.transpose();
  trmm(Side::left, 1, whitener_, Op::transposed, pull);
  const TileOperations& operations = tile_operations();
  Matrix result = Matrix::Zero(at.points.size(), features_.cols());
  alignas(64) std::array<double, tile_capacity> seed;
  alignas(64) std::array<double, tile_capacity> weighted;
  for_each_tile(
      points_, at.points, false, [&](const Pairs& pairs, Index top, Index left, Index rows) {
        Eigen::Map<Matrix> tile(seed.data(), pairs.rows, pairs.columns);
        tile.topRows(rows) = pull.block(top, left, rows, pairs.columns);
        tile.bottomRows(pairs.rows - rows).setZero();
        kernel_.visit_terms(pairs, [&](Index index, const double* weight, const double* slope) {
          const Leaf& leaf = kernel_.program().leaves[index];
          if (leaf.axes.empty()) return;
          operations.multiply(pairs.size(), seed.data(), slope, weighted.data());
          if (weight != nullptr)
            operations.multiply(pairs.size(), weighted.data(), weight, weighted.data());
          for (Index j = 0; j < pairs.columns; ++j) {
            const double* column = &weighted[j * pairs.rows];
            const double total = Eigen::Map<const Vector>(column, pairs.rows).sum();
            for (const Axis& axis : leaf.axes) {
              const Index c = leaf.first + axis.first;
              const double moment =
                  operations.dot(pairs.rows, column, pairs.a + c * pairs.a_stride);
              result(left + j, axis.column) += (moment - total * pairs.b[c * pairs.b_stride + j]) *
                                               kernel_.scales()[c] * kernel_.scales()[c];
            }
          }
        });
      });
  return result;
}

void Surrogate::expect(const Matrix& features) {
  const Index n = residual_.size();
  Forecast there = at(features);
  const double sd = std::sqrt(there.variance[0] + noise_);
  trmm(Side::left, -1 / sd, whitener_, Op::transposed, there.whitened);
  whitener_.conservativeResizeLike(Matrix::Zero(n + 1, n + 1));
  whitener_.row(n) << there.whitened.transpose(), 1 / sd;
  residual_.conservativeResizeLike(Vector::Zero(n + 1));
  features_ = stack_rows(features_, features);
  points_ = kernel_.embed(features_, Role::function);
}

}  // namespace kriga::design
