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

/// What the user asked for, and what the solver will have to do.
struct SolverNeeds {
  std::string name = "auto";
  std::optional<int> neighbors = {};
  bool learning = false;            ///< Many evaluations, not one conditioning.
  bool held_out_objective = false;  ///< `Request::held_out` will be set.
  bool noise_free = false;          ///< Some row has neither noise nor an error bar.
};

/// Chooses from counts of flops and bytes, never the clock or the thread count. A solver named by
/// the user that cannot do the job is refused at once, with one that can.
SolverReport choose_solver(const Problem& problem, const SolverNeeds& needs);

std::unique_ptr<Solver> make_solver(const Problem& problem, const SolverReport& choice);

/// The posterior, with the least jitter from `choice.jitter` up that works, which is written back.
std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             SolverReport& choice);

}  // namespace kriga
