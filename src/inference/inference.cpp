#include "inference/inference.hpp"

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"

namespace kriga {
namespace {

/// Sums of `log_agreement` over the rows that are measurements.
struct Agreement {
  double of_copies = 0;
  double by_noise = 0;  ///< Its derivative by the logarithm.
  double of_drowned = 0;
};

Agreement agreement_of(const Problem& problem, const Vector& theta) {
  const Dataset& data = *problem.data;
  Agreement sums;
  for (Index i = 0; i < data.weight.size() && !problem.likelihood->counts(); ++i) {
    if (!problem.is_gaussian() && data.readings[i].side != 0) continue;
    const Scatter scatter = problem.scatter(theta, i);
    const double weight = data.weight[i];
    (weight > 0 ? sums.of_copies : sums.of_drowned) +=
        log_agreement(weight, scatter.noise + scatter.bar);
    if (scatter.noise > 0) sums.by_noise += (1 - weight) / (1 + scatter.bar / scatter.noise);
  }
  return sums;
}

}  // namespace

Evidence::Evidence(Problem problem, const SolverPlan& plan, bool with_agreement,
                   const StandIns* start)
    : problem_(std::move(problem)),
      solver_(plan.kind->make(problem_, plan)),
      with_agreement_(with_agreement) {
  if (!problem_.is_gaussian()) propagation_.emplace(problem_, start);
}

Evaluation Evidence::evaluate(const Vector& theta, const Request& request) {
  const auto rows = static_cast<double>(problem_.data->size());
  Evaluation result;
  if (!propagation_) {
    result = solver_->evaluate(kernel_values(*problem_.program, theta), measure(problem_, theta),
                               request);
  } else if (request.wanted.empty()) {
    result = propagation_->settle(*solver_, theta, request.jitter, 1e-4 * rows);
  } else {
    // Until the stand-ins are roughly right, derivatives are wasted.
    if (propagation_->is_cold()) propagation_->settle(*solver_, theta, request.jitter, 0.1 * rows);
    result = propagation_->sweep(*solver_, theta, request);
  }
  if (!result.ok || request.held_out != nullptr) return result;
  // Measurements leave the agreement out, and propagation has it.
  const Agreement agreement = agreement_of(problem_, theta);
  const double sign = (with_agreement_ ? 1 : 0) - (propagation_ ? 1 : 0);
  result.value += sign * agreement.of_copies + (propagation_ ? 0 : agreement.of_drowned);
  if (result.gradient.size() > 0) {
    result.gradient[noise_position(*problem_.program)] += sign * agreement.by_noise;
  }
  return result;
}

// The root of the doubt a row is about the share of an sd by which a stand-in is out. A sweep over
// few rows costs nothing, so those go on to where no digit that is printed moves.
bool Evidence::settle(const Vector& theta, double jitter) {
  const auto rows = static_cast<double>(problem_.data->size());
  const double tolerance = rows * std::clamp(1e-6 * std::pow(rows / 1000, 3), 1e-12, 1e-4);
  return !propagation_ || propagation_->settle(*solver_, theta, jitter, tolerance).ok;
}

bool Evidence::refresh(const Vector& theta) {
  return solver_->refresh(kernel_values(*problem_.program, theta));
}

std::shared_ptr<const StandIns> Evidence::stand_ins() const {
  return propagation_ ? std::make_shared<const StandIns>(propagation_->stand_ins()) : nullptr;
}

std::shared_ptr<const StandIns> find_stand_ins(const Problem& problem, const Vector& theta,
                                               const SolverPlan& plan, const StandIns* start) {
  if (problem.is_gaussian()) return nullptr;
  Evidence evidence(problem, plan, true, start);
  least_jitter([&](double jitter) { return evidence.settle(theta, jitter); }, plan.jitter);
  return evidence.stand_ins();
}

double log_ratio(const Problem& problem, const Vector& theta, const StandIns* stand_ins) {
  if (stand_ins != nullptr) return stand_ins->log_ratio;
  const Agreement agreement = agreement_of(problem, theta);
  return agreement.of_copies + agreement.of_drowned;
}

std::shared_ptr<const Conditioned> condition(const Process& process, const Vector& theta,
                                             const Measurements& measurements,
                                             const SolverPlan& plan, const Conditioned* earlier) {
  if (earlier != nullptr && earlier->report().name == plan.kind->name) {
    if (auto extended = earlier->extend(process, measurements)) return extended;
  }
  const std::unique_ptr<Solver> solver = plan.kind->make(process, plan);
  const Vector values = kernel_values(*process.program, theta);
  return least_jitter(
      [&](double jitter) { return solver->condition(values, measurements, jitter); }, plan.jitter);
}

std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             const SolverPlan& plan, const StandIns* stand_ins) {
  return condition(problem, theta, measure(problem, theta, stand_ins), plan);
}

Weights feature_weights(const Process& process, const Vector& theta,
                        const Measurements& measurements, const Conditioned& posterior) {
  if (std::optional<Weights> own = posterior.feature_weights()) return *own;
  const bool noise_free = measurements.variance.segment(0, process.rows->size()).minCoeff() == 0;
  const auto plan = choose_solver_with_weights(process, {.noise_free = noise_free});
  if (!plan) {
    throw UnsupportedError(
        "weights need noise above 0 and a kernel with finitely many features: linear, polynomial, "
        "bias and features terms");
  }
  return condition(process, theta, measurements, *plan)->feature_weights().value();
}

}  // namespace kriga
