// Joins a likelihood to a solver. The layers above bring a problem, θ and a plan.
#pragma once

#include <memory>

#include "inference/parameters.hpp"
#include "solver/choice.hpp"

namespace kriga {

/// The objective that learning climbs: log p(y | θ), or what the request names in its place. One
/// thread calls it at a time.
class Evidence {
 public:
  Evidence(const Problem& problem, const SolverPlan& plan);

  Evaluation evaluate(const Vector& theta, const Request& request);
  /// Lets an approximation adapt to θ, between rounds of learning. True if it changed.
  bool refresh(const Vector& theta) { return solver_->refresh(theta); }

 private:
  std::unique_ptr<Solver> solver_;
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
