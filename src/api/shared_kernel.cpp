#include "api/shared_kernel.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/inputs.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "solver/dense/dense.hpp"
#include "solver/dense/posterior.hpp"
#include "solver/dense/shared_targets.hpp"

namespace kriga {
namespace {

/// θ at z, with no noise, and ∂ log θ/∂z.
struct Tied {
  Vector theta;
  Matrix slopes;
};

Tied apply_ties(const Program& program, const Ties& ties, const Vector& z) {
  Tied tied{theta_of(program, 0), Matrix::Zero(program.parameter_count() + 1, z.size())};
  for (const auto& [name, tie] : ties) {
    const auto found = std::ranges::find(program.parameters, name, &Parameter::name);
    if (found == program.parameters.end() || tie.source < 0 || tie.source >= z.size()) {
      throw UsageError(fmt::format("the kernel has no parameter '{}', or no value for it", name));
    }
    const Index p = found - program.parameters.begin();
    tied.theta[p] = std::exp(tie.power * z[tie.source]);
    tied.slopes(p, tie.source) = tie.power;
  }
  return tied;
}

}  // namespace

Kernel kernel_at(const Kernel& kernel, const Inputs& x, const Ties& ties, const Vector& z) {
  const auto program = bind_kernel(*kernel.root(), checked(x), Binding::prior).program;
  return Kernel(program->with_values(apply_ties(*program, ties, z).theta));
}

SharedPosterior::SharedPosterior(Factorization at, const Matrix& y)
    : at_(std::move(at)),
      conditioned_(make_dense_posterior(at_)),
      means_(conditioned_->smoother(y)),
      alpha_(y) {
  at_.lower.solve(alpha_);
  const double volume = at_.lower.log_determinant() + static_cast<double>(y.rows()) * log_two_pi;
  log_likelihood_ = -(alpha_.squaredNorm() + static_cast<double>(y.cols()) * volume) / 2;
  at_.lower.solve_transposed(alpha_);
}

Matrix SharedPosterior::factor() const { return at_.lower.block(0, 0, at_.size(), at_.size()); }

Rows SharedPosterior::rows_at(const Matrix& x) const {
  if (x.cols() != at_.problem.data->x.cols()) throw DataError("X has the wrong number of columns");
  if (!x.allFinite()) throw DataError("X contains NaN or infinity");
  return {x, Matrix(x.rows(), 0)};
}

Matrix SharedPosterior::mean(const Matrix& x) const { return means_(rows_at(x)); }

Vector SharedPosterior::sd(const Matrix& x) const {
  const Vector variance = conditioned_->predict(rows_at(x), true).variance;
  return (variance + noise_variance_at(at_.problem.program, at_.kernel.theta(), x)).cwiseSqrt();
}

Matrix SharedPosterior::covariance(const Matrix& x) const {
  require_memory(16 * std::pow(static_cast<double>(x.rows()), 2), "the joint covariance");
  Matrix covariance = conditioned_->covariance(rows_at(x));
  covariance.diagonal() += noise_variance_at(at_.problem.program, at_.kernel.theta(), x);
  return covariance;
}

SharedKernel::SharedKernel(const Kernel& kernel, const Matrix& x, Matrix y,
                           const Vector& error_variance, Ties ties)
    : y_(std::move(y)), ties_(std::move(ties)) {
  if (y_.size() == 0 || y_.rows() != x.rows() || error_variance.size() != x.rows()) {
    throw DataError("X, y and the error variances need the same number of rows, at least one");
  }
  if (!error_variance.allFinite() || error_variance.minCoeff() < 0) {
    throw DataError("error variances must be finite and not negative");
  }
  BoundKernel bound = bind_kernel(*kernel.root(), checked(x), Binding::prior);
  Dataset data{{std::move(bound.x), Matrix(x.rows(), 0)}, y_.col(0), error_variance};
  problem_ = {bound.program, std::make_shared<const Dataset>(std::move(data))};
  choose_solver(problem_, {.name = "dense"});  // Refuses what this machine cannot hold.
}

Evaluation SharedKernel::evaluate(Solver& solver, const Vector& z, Request request,
                                  bool derivatives) const {
  const auto [theta, slopes] = apply_ties(*problem_.program, ties_, z);
  for (Index p = 0; derivatives && p < theta.size(); ++p) {
    request.wanted.push_back(!slopes.row(p).isZero(0));
  }
  Evaluation result = y_.cols() == 1 ? solver.evaluate(theta, request)
                                     : evaluate_shared_targets(problem_, y_, theta, request);
  result.ok = result.ok && result.gradient.allFinite() && result.curvature.allFinite();
  if (!result.ok || !derivatives) return result;
  result.gradient = inner_product(slopes, result.gradient);
  if (request.curvature)
    result.curvature = inner_product(slopes, product(result.curvature, slopes));
  return result;
}

/// With an error variance in every row C is positive definite, so that a failure is rounding's
/// fault and jitter is fair. Without, it is the model's.
double SharedKernel::jitter_for(const std::function<bool(double)>& attempt) const {
  if (problem_.data->error_variance.minCoeff() > 0) return least_jitter(attempt);
  attempt(0);
  return 0;
}

Evaluation SharedKernel::evaluate(const Vector& z, bool with_gradient) const {
  const auto solver = dense_solver.make(problem_, {});
  Evaluation result;
  jitter_for([&](double jitter) {
    result = evaluate(*solver, z, {.jitter = jitter}, with_gradient);
    return result.ok || jitter > 1e-12;
  });
  return result;
}

Ascent SharedKernel::maximize(const Vector& start, const Vector& lower, const Vector& upper) const {
  if (lower.size() != start.size() || upper.size() != start.size()) {
    throw UsageError("each parameter needs two bounds");
  }
  const auto solver = dense_solver.make(problem_, {});
  // Steps on few rows cost nothing, so there it climbs until the gradient is down to rounding.
  const AscentOptions options{.tolerance = y_.rows() <= 200 ? 1e-12 : 1e-4};
  Ascent ascent;
  jitter_for([&](double jitter) {
    const auto objective = [&](const Vector& z) {
      return evaluate(*solver, z, {.curvature = true, .jitter = jitter}, true);
    };
    ascent =
        kriga::maximize(objective, start.cwiseMax(lower).cwiseMin(upper), lower, upper, options);
    return ascent.at.ok || jitter > 1e-12;
  });
  return ascent;
}

SharedPosterior SharedKernel::condition(const Vector& z) const {
  const Vector theta = apply_ties(*problem_.program, ties_, z).theta;
  std::optional<Factorization> at;
  jitter_for([&](double jitter) {
    at = Factorization::of(problem_, theta, jitter);
    return at.has_value();
  });
  if (!at) throw FitError("the covariance is not positive definite");
  return {std::move(*at), y_};
}

}  // namespace kriga
