#include "solver/dense/shared_targets.hpp"

#include <algorithm>

#include "numeric/statistics.hpp"
#include "solver/dense/derivatives.hpp"

namespace kriga {
namespace {

/// The average information. Each target's costs a sweep over the kernel, so the few that C explains
/// worst stand for all.
Matrix shared_information(const Factorization& at, const Wanted& wanted, const Matrix& alpha,
                          const Vector& misfits) {
  constexpr Index most_targets = 4;
  const std::vector<Index> order = sorted_order(-misfits);
  Matrix information = Matrix::Zero(std::ssize(wanted), std::ssize(wanted));
  double covered = 0;
  for (Index k = 0; k < std::min(most_targets, misfits.size()); ++k) {
    Matrix applied = differentiate_covariance(at, wanted, nullptr, alpha.col(order[k])).applied;
    at.lower.solve(applied);
    gemm(0.5, applied, Op::transposed, applied, Op::plain, 1, information);
    covered += misfits[order[k]];
  }
  if (covered > 0) information *= misfits.sum() / covered;
  return information;
}

}  // namespace

Evaluation evaluate_shared_targets(const Problem& problem, const Matrix& y, const Vector& theta,
                                   const Request& request) {
  std::optional<Factorization> at = Factorization::of(problem, theta, request.jitter);
  if (!at) return {};
  const auto targets = static_cast<double>(y.cols());
  Matrix whitened = y;
  at->lower.solve(whitened);
  const Vector misfits = whitened.colwise().squaredNorm();
  const double volume = at->lower.log_determinant() + static_cast<double>(y.rows()) * log_two_pi;
  Evaluation result{.ok = true, .value = -(misfits.sum() + targets * volume) / 2};
  if (request.wanted.empty()) return result;

  const Matrix alpha = at->unwhiten(std::move(whitened));
  if (request.curvature) result.curvature = shared_information(*at, request.wanted, alpha, misfits);
  TiledMatrix& inverse = at->lower;
  inverse.invert();
  const WeightTile weights = [&](Index i, Index j, Matrix& scratch) {
    scratch = inverse.tile(i, j);
    if (i == j) symmetrize(scratch);
    gemm(0.5, alpha.middleRows(inverse.start(i), inverse.extent(i)), Op::plain,
         alpha.middleRows(inverse.start(j), inverse.extent(j)), Op::transposed, -targets / 2,
         scratch);
    return ConstView(scratch);
  };
  result.gradient = differentiate_covariance(*at, request.wanted, weights, Vector()).pulled_back;
  return result;
}

}  // namespace kriga
