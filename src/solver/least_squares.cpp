#include "solver/least_squares.hpp"

#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

std::optional<MeanEstimate> estimate_mean(const ConstView& whitened_basis, Vector whitened_y) {
  const Index count = whitened_basis.cols();
  MeanEstimate estimate{Matrix::Zero(count, count), whitened_basis, Vector::Zero(count),
                        std::move(whitened_y)};
  // Modified Gram–Schmidt, since GᵀG would square the condition number.
  for (Index j = 0; j < count; ++j) {
    auto direction = estimate.directions.col(j);
    for (Index k = 0; k < j; ++k) {
      estimate.factor(j, k) = estimate.directions.col(k).dot(direction);
      direction -= estimate.factor(j, k) * estimate.directions.col(k);
    }
    estimate.factor(j, j) = direction.norm();
    if (!(estimate.factor(j, j) > 1e-12 * whitened_basis.col(j).norm())) return std::nullopt;
    direction /= estimate.factor(j, j);
    estimate.coefficients[j] = direction.dot(estimate.residual);
    estimate.residual -= estimate.coefficients[j] * direction;
  }
  trsm(Side::left, estimate.factor, Op::transposed, estimate.coefficients);
  return estimate;
}

void MeanEstimate::to_doubt(View basis, const ConstView& whitened_cross) const {
  trsm(Side::left, factor, Op::plain, basis);
  gemm(-1, directions, Op::transposed, whitened_cross, Op::plain, 1, basis);
}

double MeanEstimate::log_likelihood(double log_determinant) const {
  const auto n = static_cast<double>(residual.size());
  return -(residual.squaredNorm() + log_determinant + n * log_two_pi) / 2;
}

void refuse_undetermined_fold() {
  throw DataError(
      "too few rows remain, with some held out, to estimate the mean; use more folds or a simpler "
      "mean");
}

}  // namespace kriga
