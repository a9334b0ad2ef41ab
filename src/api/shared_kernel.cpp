#include "api/shared_kernel.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/inputs.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

/// θ at z, and ∂ log θ/∂z.
struct Tied {
  Vector theta;
  Matrix slopes;
};

Tied apply_ties(const Program& program, const Ties& ties, const Vector& z) {
  Tied tied{program.given_values(), Matrix::Zero(program.parameter_count(), z.size())};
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

SharedTargets checked_targets(const Kernel& kernel, const Matrix& x, Matrix y,
                              const Vector& error_variance) {
  if (y.size() == 0 || y.rows() != x.rows() || error_variance.size() != x.rows()) {
    throw DataError("X, y and the error variances need the same number of rows, at least one");
  }
  if (!error_variance.allFinite() || error_variance.minCoeff() < 0) {
    throw DataError("error variances must be finite and not negative");
  }
  BoundKernel bound = bind_kernel(*kernel.root(), checked(x), Binding::prior);
  Dataset data{{std::move(bound.x), Matrix(x.rows(), 0)}, y.col(0), error_variance};
  return {bound.program, std::make_shared<const Dataset>(std::move(data)), std::move(y)};
}

}  // namespace

Kernel kernel_at(const Kernel& kernel, const Inputs& x, const Ties& ties, const Vector& z) {
  const auto program = bind_kernel(*kernel.root(), checked(x), Binding::prior).program;
  return Kernel(program->with_values(apply_ties(*program, ties, z).theta));
}

SharedKernel::SharedKernel(const Kernel& kernel, const Matrix& x, Matrix y,
                           const Vector& error_variance, Ties ties)
    : targets_(checked_targets(kernel, x, std::move(y), error_variance)), ties_(std::move(ties)) {}

Evaluation SharedKernel::evaluate(const SharedTargets::Likelihood& likelihood, const Vector& z,
                                  Request request, bool derivatives) const {
  const auto [theta, slopes] = apply_ties(*targets_.process.program, ties_, z);
  for (Index p = 0; derivatives && p < theta.size(); ++p) {
    request.wanted.push_back(!slopes.row(p).isZero(0));
  }
  Evaluation result = likelihood(theta, request);
  result.ok = result.ok && result.gradient.allFinite() && result.curvature.allFinite();
  if (!result.ok || !derivatives) return result;
  result.gradient = inner_product(slopes, result.gradient);
  if (request.curvature)
    result.curvature = inner_product(slopes, product(result.curvature, slopes));
  return result;
}

/// With an error variance in every row C is positive definite, so that a failure is rounding's
/// fault and jitter is fair. Without, it is the model's.
void SharedKernel::with_jitter(const std::function<bool(double)>& attempt) const {
  const bool definite = targets_.first.variance.segment(0, targets_.y.rows()).minCoeff() > 0;
  definite ? least_jitter(attempt) : attempt(0);
}

Evaluation SharedKernel::evaluate(const Vector& z, bool with_gradient) const {
  const auto likelihood = targets_.likelihood();
  Evaluation result;
  with_jitter([&](double jitter) {
    result = evaluate(likelihood, z, {.jitter = jitter}, with_gradient);
    return result.ok || jitter > 1e-12;
  });
  return result;
}

Ascent SharedKernel::maximize(const Vector& start, const Vector& lower, const Vector& upper) const {
  if (lower.size() != start.size() || upper.size() != start.size()) {
    throw UsageError("each parameter needs two bounds");
  }
  const auto likelihood = targets_.likelihood();
  // Steps on few rows cost nothing, so there it climbs until the gradient is down to rounding.
  const AscentOptions options{.tolerance = targets_.y.rows() <= 200 ? 1e-12 : 1e-4};
  Ascent ascent;
  with_jitter([&](double jitter) {
    const auto objective = [&](const Vector& z) {
      return evaluate(likelihood, z, {.curvature = true, .jitter = jitter}, true);
    };
    ascent =
        kriga::maximize(objective, start.cwiseMax(lower).cwiseMin(upper), lower, upper, options);
    return ascent.at.ok || jitter > 1e-12;
  });
  return ascent;
}

SharedPosterior SharedKernel::condition(const Vector& z) const {
  const Vector theta = apply_ties(*targets_.process.program, ties_, z).theta;
  std::optional<SharedPosterior> posterior;
  with_jitter([&](double jitter) {
    return (posterior = SharedPosterior::of(targets_, theta, jitter)).has_value();
  });
  if (!posterior) throw FitError("the covariance is not positive definite");
  return std::move(*posterior);
}

}  // namespace kriga
