// Joins a likelihood to a solver. The layers above bring a problem, θ and a plan.
#pragma once

#include <memory>
#include <optional>

#include "inference/expectation_propagation.hpp"
#include "solver/choice.hpp"

namespace kriga {

/// The objective that learning climbs: log p(y | θ), or what the request names in its place. One
/// thread calls it at a time.
class Evidence {
 public:
  /// Without `with_agreement`, a weight only makes a measurement more precise: that its copies
  /// agree would say that there is no noise.
  Evidence(Problem problem, const SolverPlan& plan, bool with_agreement = true,
           const StandIns* start = nullptr);

  /// Where the rows are not Gaussian, a value with a gradient has some doubt, which falls as the
  /// same θ is asked for again.
  Evaluation evaluate(const Vector& theta, const Request& request);
  /// Takes that doubt as low as is worth while for predictions. False if θ cannot be evaluated.
  bool settle(const Vector& theta, double jitter);
  /// Lets an approximation adapt to θ, between rounds of learning. True if it changed.
  bool refresh(const Vector& theta);
  /// Of the last evaluation; null for Gaussian rows.
  std::shared_ptr<const StandIns> stand_ins() const;

 private:
  Problem problem_;
  std::unique_ptr<Solver> solver_;
  bool with_agreement_;
  std::optional<Propagation> propagation_;
};

/// Null for Gaussian rows. `start` may be of only the first rows.
std::shared_ptr<const StandIns> find_stand_ins(const Problem& problem, const Vector& theta,
                                               const SolverPlan& plan, const StandIns* start);
/// The log evidence of the rows, less that of `measure`'s measurements.
double log_ratio(const Problem& problem, const Vector& theta, const StandIns* stand_ins);

/// The posterior, with the least jitter from the plan's up that works. Where that is cheaper, it
/// goes on from `earlier`, a posterior at the same θ whose inputs and variances are the first of
/// these.
std::shared_ptr<const Conditioned> condition(const Process& process, const Vector& theta,
                                             const Measurements& measurements,
                                             const SolverPlan& plan,
                                             const Conditioned* earlier = nullptr);
std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             const SolverPlan& plan,
                                             const StandIns* stand_ins = nullptr);

/// The posterior of the weights of the user's own features, whichever solver made `posterior`.
Weights feature_weights(const Process& process, const Vector& theta,
                        const Measurements& measurements, const Conditioned& posterior);

}  // namespace kriga
