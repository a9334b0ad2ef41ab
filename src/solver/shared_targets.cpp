#include "solver/shared_targets.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/white.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "solver/choice.hpp"
#include "solver/dense/dense.hpp"
#include "solver/dense/derivatives.hpp"
#include "solver/dense/posterior.hpp"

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
    Matrix applied = differentiate_covariance(at, wanted, {}, alpha.col(order[k])).applied;
    at.lower->solve(applied);
    gemm(0.5, applied, Op::transposed, applied, Op::plain, 1, information);
    covered += misfits[order[k]];
  }
  if (covered > 0) information *= misfits.sum() / covered;
  return information;
}

double summed_likelihood(const Factorization& at, const Matrix& whitened) {
  const double volume = at.lower->log_determinant() + static_cast<double>(at.size()) * log_two_pi;
  return -(whitened.squaredNorm() + static_cast<double>(whitened.cols()) * volume) / 2;
}

Evaluation evaluate_targets(Factorization& at, Matrix y, const Request& request) {
  at.lower->solve(y);
  Evaluation result{.ok = true, .value = summed_likelihood(at, y)};
  if (request.wanted.empty()) return result;
  const Vector misfits = y.colwise().squaredNorm();
  const Matrix alpha = at.unwhiten(std::move(y));
  if (request.curvature) result.curvature = shared_information(at, request.wanted, alpha, misfits);
  at.lower->invert();
  result.gradient =
      differentiate_covariance(at, request.wanted, {.alpha = &alpha}, Vector()).pulled_back;
  return result;
}

}  // namespace

SharedTargets::SharedTargets(std::shared_ptr<const Program> program,
                             const std::shared_ptr<const Dataset>& data, Matrix targets)
    : process{std::move(program), data}, first(as_measured(data)), y(std::move(targets)) {
  refuse_if_unable(process, {&dense_solver});
}

SharedTargets::Likelihood SharedTargets::likelihood() const {
  const std::shared_ptr<Solver> solver = dense_solver.make(process, {});
  return [this, solver](const Vector& theta, const Request& request) {
    if (y.cols() == 1) return solver->evaluate(theta, first, request);
    std::optional<Factorization> at =
        Factorization::of(process, theta, first, request.jitter, make_factor(y.rows(), true));
    return at ? evaluate_targets(*at, y, request) : Evaluation();
  };
}

std::optional<SharedPosterior> SharedPosterior::of(const SharedTargets& targets,
                                                   const Vector& theta, double jitter) {
  auto at = Factorization::of(targets.process, theta, targets.first, jitter);
  return at ? std::optional(SharedPosterior(std::move(*at), targets.y)) : std::nullopt;
}

SharedPosterior::SharedPosterior(Factorization at, const Matrix& y)
    : at_(std::move(at)),
      conditioned_(make_dense_posterior(at_)),
      means_(conditioned_->smoother(y)),
      alpha_(y) {
  at_.lower->solve(alpha_);
  log_likelihood_ = summed_likelihood(at_, alpha_);
  at_.lower->solve_transposed(alpha_);
}

Rows SharedPosterior::rows_at(const Matrix& x) const {
  if (x.cols() != at_.process.rows->x.cols()) throw DataError("X has the wrong number of columns");
  if (!x.allFinite()) throw DataError("X contains NaN or infinity");
  return {x, Matrix(x.rows(), 0)};
}

Vector SharedPosterior::sd(const Matrix& x) const {
  const Vector variance = conditioned_->predict(rows_at(x), true).variance;
  return (variance + white_variance(at_.kernel, x)).cwiseSqrt();
}

Matrix SharedPosterior::covariance(const Matrix& x) const {
  require_memory(16 * std::pow(static_cast<double>(x.rows()), 2), "the joint covariance");
  Matrix covariance = conditioned_->covariance(rows_at(x));
  covariance.diagonal() += white_variance(at_.kernel, x);
  return covariance;
}

}  // namespace kriga
