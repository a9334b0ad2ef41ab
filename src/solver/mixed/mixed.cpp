#include "solver/mixed/mixed.hpp"

#include <cmath>

#include "kriga/error.hpp"
#include "solver/choice.hpp"
#include "solver/mixed/posterior.hpp"

namespace kriga {
namespace mixed {
namespace {

class MixedSolver final : public Solver {
 public:
  explicit MixedSolver(Process process) : process_(std::move(process)) {}

  Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                      const Request& request) override {
    if (!request.wanted.empty() || request.cavities)
      return dense()->evaluate(theta, measurements, request);
    const auto posterior = condition(theta, measurements, request.jitter);
    return posterior ? Evaluation{.ok = true, .value = posterior->log_likelihood()} : Evaluation();
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                               const Measurements& measurements,
                                               double jitter) override {
    if (!(measurements.variance.segment(0, process_.rows->size()) == 0).all())
      return dense()->condition(theta, measurements, jitter);
    Layout layout(process_, *process_.program->with_values(theta));
    if (!layout.obstacle.empty()) throw UnsupportedError("the mixed solver " + layout.obstacle);
    const auto system = System::of(std::move(layout), *measurements.values, jitter);
    return system ? make_posterior(system) : nullptr;
  }

 private:
  /// For derivatives, and for a noise outside the kernel, which ties the processes together.
  std::unique_ptr<Solver> dense() const {
    const SolverPlan plan = choose_solver(process_, {.name = "dense"});
    return plan.kind->make(process_, plan);
  }

  Process process_;
};

Quote quote(const Process& process, const SolverNeeds& needs) {
  if (needs.learning) return {"learns nothing"};
  const Layout layout(process, *process.program->expression);
  if (!layout.obstacle.empty()) return {layout.obstacle};
  const auto unknowns = static_cast<double>(layout.unknowns());
  const auto directions = static_cast<double>(layout.directions());
  const auto sites = static_cast<double>(layout.panel->size());
  const double blocks = unknowns > 0 ? sites * std::pow(layout.quantities(), 2) : 0;
  // Each process is within the budgets by itself, so this quotes no flops.
  Quote whole{.bytes = 8 * (unknowns * unknowns + blocks)};
  for (Index k = 0; k < layout.processes(); ++k) {
    whole.bytes += layout.plans[k].kind->quote(layout.parts[k], {}).bytes + 24 * sites * directions;
  }
  return whole;
}

}  // namespace
}  // namespace mixed

constinit const SolverKind mixed_solver = {
    .name = "mixed",
    .abilities = {.exact = true},
    .quote = mixed::quote,
    .prediction_flops = [](double rows, const Effort&) { return 1000 * rows; },
    .make = make_solver<mixed::MixedSolver>};

}  // namespace kriga
