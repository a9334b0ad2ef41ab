// The one place that knows which solvers there are.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kriga/report.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// The reason given for a solver that the user named.
constexpr std::string_view asked_for = "asked for";

/// The solver that takes any kernel at any size.
constexpr std::string_view approximation = "vecchia";

/// Of the approximation.
constexpr int most_neighbors = 1000;
constexpr int most_knots = 1000;
constexpr int most_passes = 60;

/// What the user asked for, and what the solver will have to do.
struct SolverNeeds {
  std::string name = "auto";
  std::optional<int> neighbors = {};
  bool learning = false;            ///< Many evaluations, not one conditioning.
  bool held_out_objective = false;  ///< `Request::held_out` will be set.
  bool noise_free = false;          ///< Some row has neither noise nor an error bar.
  /// Only the optimum matters, so an approximation may leave rows out of the value.
  bool may_skip_rows = false;
  Index copies = 1;  ///< Models of this size that share the budgets.
};

/// The cheapest exact solver that is within the budgets, and otherwise the approximation. It goes
/// by counts of flops and bytes, never the clock or the thread count. A solver named by the user
/// that cannot do the job is refused at once, with one that can.
SolverReport choose_solver(const Problem& problem, const SolverNeeds& needs);

/// The part of that refusal that needs only a count of rows, for before any data is copied.
void refuse_by_size(const std::string& name, Index rows);

/// For conditioning at hyperparameters that were learned with the same needs; the reason says if
/// that was done approximately.
SolverReport choose_solver_after_learning(const Problem& problem, SolverNeeds needs);

/// After learning with the approximation that `auto` chose: the evaluations that the dense solver
/// may add to finish the climb. They fade to none as the rows grow.
int exact_finishing_evaluations(const Problem& problem, const SolverNeeds& needs);

/// Whether the solver works from each point's neighbours, at a cost for each point predicted.
inline bool is_approximation(const SolverReport& choice) { return choice.name == approximation; }

std::unique_ptr<Solver> make_solver(const Problem& problem, const SolverReport& choice,
                                    bool may_skip_rows = false);

/// The posterior, with the least jitter from `choice.jitter` up that works. That is written back,
/// and so are an approximation's settings and accuracy, where they are not yet known.
std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             SolverReport& choice);

/// Roughly, of one point with its variance.
double prediction_flops(const SolverReport& choice, Index rows);

}  // namespace kriga
