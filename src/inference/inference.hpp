// Joins a likelihood to a solver. The layers above bring a problem, θ and a plan.
#pragma once

#include <memory>

#include "inference/parameters.hpp"
#include "solver/choice.hpp"

namespace kriga {

struct Problem {
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Dataset> data;

  /// The part that a solver is chosen and made for.
  operator Process() const { return {program, data}; }
};

/// The rows as a solver takes them at this θ.
Measurements measure(const Problem& problem, const Vector& theta);

/// The objective that learning climbs: log p(y | θ), or what the request names in its place. One
/// thread calls it at a time.
class Evidence {
 public:
  Evidence(const Problem& problem, const SolverPlan& plan);

  Evaluation evaluate(const Vector& theta, const Request& request);
  /// Lets an approximation adapt to θ, between rounds of learning. True if it changed.
  bool refresh(const Vector& theta) { return solver_->refresh(kernel_values(theta)); }

 private:
  std::unique_ptr<Solver> solver_;
  Measurements rows_;  ///< With their error bars alone.
};

/// The posterior, with the least jitter from the plan's up that works. Where that is cheaper, it
/// goes on from `earlier`, a posterior at the same θ whose inputs and error bars are the first of
/// these.
std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             const SolverPlan& plan,
                                             const Conditioned* earlier = nullptr);

/// The posterior of the weights of the user's own features, whichever solver made `posterior`.
Weights feature_weights(const Problem& problem, const Vector& theta, const Conditioned& posterior);

}  // namespace kriga
