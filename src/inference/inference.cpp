#include "inference/inference.hpp"

#include "kriga/error.hpp"

namespace kriga {

Measurements measure(const Problem& problem, const Vector& theta) {
  return likelihood_at(theta).measure(as_measured(problem.data));
}

Evidence::Evidence(const Problem& problem, const SolverPlan& plan)
    : solver_(plan.kind->make(problem, plan)), rows_(as_measured(problem.data)) {}

Evaluation Evidence::evaluate(const Vector& theta, const Request& request) {
  return solver_->evaluate(kernel_values(theta), likelihood_at(theta).measure(rows_), request);
}

std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             const SolverPlan& plan, const Conditioned* earlier) {
  const Measurements measurements = measure(problem, theta);
  if (earlier != nullptr && earlier->report().name == plan.kind->name) {
    if (auto extended = earlier->extend(problem, measurements)) return extended;
  }
  const std::unique_ptr<Solver> solver = plan.kind->make(problem, plan);
  return least_jitter(
      [&](double jitter) { return solver->condition(kernel_values(theta), measurements, jitter); },
      plan.jitter);
}

Weights feature_weights(const Problem& problem, const Vector& theta, const Conditioned& posterior) {
  if (std::optional<Weights> own = posterior.feature_weights()) return *own;
  const bool noise_free =
      measure(problem, theta).variance.segment(0, problem.data->size()).minCoeff() == 0;
  const auto plan = choose_solver_with_weights(problem, {.noise_free = noise_free});
  if (!plan) {
    throw UnsupportedError(
        "weights need noise above 0 and a kernel with finitely many features: linear, polynomial, "
        "bias and features terms");
  }
  return condition(problem, theta, *plan)->feature_weights().value();
}

}  // namespace kriga
