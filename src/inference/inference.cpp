#include "inference/inference.hpp"

#include "kriga/error.hpp"

namespace kriga {

Evidence::Evidence(const Problem& problem, const SolverPlan& plan)
    : solver_(plan.kind->make(problem, plan)) {}

Evaluation Evidence::evaluate(const Vector& theta, const Request& request) {
  return solver_->evaluate(theta, request);
}

std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             const SolverPlan& plan, const Conditioned* earlier) {
  std::shared_ptr<const Conditioned> posterior;
  if (earlier != nullptr && earlier->report().name == plan.kind->name) {
    posterior = earlier->extend(problem.data);
    if (posterior) return posterior;
  }
  const std::unique_ptr<Solver> solver = plan.kind->make(problem, plan);
  least_jitter(
      [&](double jitter) { return (posterior = solver->condition(theta, jitter)) != nullptr; },
      plan.jitter);
  return posterior;
}

Weights feature_weights(const Problem& problem, const Vector& theta, const Conditioned& posterior) {
  if (std::optional<Weights> own = posterior.feature_weights()) return *own;
  const bool noise_free =
      likelihood_at(theta).variance() + problem.data->error_variance.minCoeff() == 0;
  const auto plan = choose_solver_with_weights(problem, {.noise_free = noise_free});
  if (!plan) {
    throw UnsupportedError(
        "weights need noise above 0 and a kernel with finitely many features: linear, polynomial, "
        "bias and features terms");
  }
  return condition(problem, theta, *plan)->feature_weights().value();
}

}  // namespace kriga
