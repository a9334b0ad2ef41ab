// The one place that knows which solvers there are.
#pragma once

#include <optional>
#include <string>

#include "kriga/report.hpp"
#include "solver/plan.hpp"

namespace kriga {

/// The cheapest exact solver that is within the budgets, which on a GPU are the card's, and
/// otherwise the approximation. It goes by counts of flops and bytes, never the clock or the thread
/// count. A solver named by the user that cannot do the job is refused at once, with one that can.
SolverPlan choose_solver(const Process& process, const SolverNeeds& needs);

/// For conditioning at hyperparameters that were learned with the same needs; the reason says if
/// that was done approximately.
SolverPlan choose_solver_after_learning(const Process& process, SolverNeeds needs);

/// One that has `Conditioned::feature_weights`, if any can take the problem.
std::optional<SolverPlan> choose_solver_with_weights(const Process& process,
                                                     const SolverNeeds& needs);

/// After learning with the approximation that `auto` chose: the evaluations that the dense solver
/// may add to finish the climb. They fade to none as the rows grow.
int exact_finishing_evaluations(const Process& process, const SolverNeeds& needs);

/// Refuses a number of neighbours that is none, or is for a solver that has no use for it.
void check_neighbors(std::optional<int> neighbors, const std::string& solver);
/// The part of a refusal that needs only a count of rows, for before any data is copied.
void refuse_by_size(const std::string& name, Index rows);
/// For a plan that was made elsewhere: refuses what this machine cannot hold.
void refuse_if_unable(const Process& process, const SolverPlan& plan);

/// For a second posterior of this size: the first's plan, unless the first has filled its GPU.
SolverPlan plan_beside(const Process& process, const SolverPlan& plan,
                       const Conditioned& posterior);
/// For a saved model: the plan that it had, or the approximation where only a GPU could hold that.
SolverPlan plan_to_reopen(const Process& process, const SolverReport& saved);

SolverReport report_of(const SolverPlan& plan, const Conditioned& posterior);
/// The plan that does just the same again. Throws `DataError` for a report that no solver wrote.
SolverPlan plan_from(const SolverReport& report);

}  // namespace kriga
