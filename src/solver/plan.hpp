// Three types, in the order of their use: `SolverNeeds` is the request, `SolverPlan` what the
// choice made of it, and the public `SolverReport` what came of the plan. A `SolverKind` is what
// one solver says of itself, and all that the choice knows of it.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "solver/solver.hpp"

namespace kriga {

/// What the user asked for, and what the solver will have to do.
struct SolverNeeds {
  std::string name = "auto";
  std::optional<int> neighbors = {};
  bool learning = false;            ///< Many evaluations, not one conditioning.
  bool held_out_objective = false;  ///< `Request::held_out` will be set.
  bool noise_free = false;          ///< Some row has no variance of its own.
  /// Only the optimum matters, so an approximation may leave rows out of the value.
  bool may_skip_rows = false;
  /// The approximation, whatever the name, and even where an exact solver is within the budgets.
  bool approximate = false;
  bool solves = false;  ///< `Conditioned::solve` is wanted, if an exact solver is affordable.
  Index copies = 1;     ///< Models of this size that share the budgets.
  /// It is the user's own job, and no aside: a GPU that was asked for must have room for it.
  bool is_main = false;
};

/// How hard an approximation works. An exact solver has no use for it.
struct Effort {
  Index neighbors = 0;  ///< Of a prediction.
  Index likelihood_neighbors = 0;
  Index knots = 0;
  Index passes = 0;  ///< Over all pairs of rows, to correct the means.
  /// With more rows, an evaluation sums only the earliest conditionals and a sample of the others.
  /// Each is a density of its own, so the gradient still vanishes at the true θ on average.
  Index conditionals = std::numeric_limits<Index>::max();
  /// So many rows of an evaluation are given all before them, where neighbours are known to be
  /// poor.
  Index head = 0;
  /// As in `SolverReport`.
  Index shared_neighbors = 0;
  Index blocks = 0;
};

/// Of any effort, whoever asks.
constexpr int most_neighbors = 1000;
constexpr int most_knots = 1000;
constexpr int most_passes = 60;
constexpr int most_shared_neighbors = 2400;
constexpr int most_blocks = 128;

/// What a solver would take for one evaluation, or why it cannot be used.
struct Quote {
  std::string obstacle = {};
  double flops = 0;  ///< At the dense solver's rate.
  double bytes = 0;
  Effort effort = {};
  std::optional<Effort> most = {};  ///< See `SolverPlan`.
};

/// Which of its optional operations a solver has.
struct Abilities {
  bool exact = false;
  bool held_out_objective = false;  ///< `Request::held_out`
  bool alpha = false;
  bool sensitivity = false;
  bool forward = false;
  bool feature_weights = false;
  bool solve = false;
  bool observed_slopes = false;
};

struct SolverPlan;

struct SolverKind {
  std::string_view name;
  Abilities abilities;
  Quote (*quote)(const Process&, const SolverNeeds&);
  double (*prediction_flops)(double rows, const Effort&);
  std::unique_ptr<Solver> (*make)(const Process&, const SolverPlan&);
};

/// The `make` of a solver that needs nothing from the plan.
template <typename Exact>
std::unique_ptr<Solver> make_solver(const Process& process, const SolverPlan& /*plan*/) {
  return std::make_unique<Exact>(process);
}

struct SolverPlan {
  const SolverKind* kind = nullptr;
  std::string reason = {};  ///< Why this one.
  double jitter = 0;        ///< The least to try.
  Effort effort = {};
  /// Conditioning raises the effort up to this while predictions still move, and measures their
  /// error. Without it, the effort stands.
  std::optional<Effort> most = {};
  bool needs_card = false;   ///< It is within the budgets only because a GPU does it.
  std::string warning = {};  ///< Where it falls short of what a saved model had.
  /// Evaluations only guide a climb, and so may be in single precision where that is near enough.
  bool may_round = false;

  const Abilities& abilities() const { return kind->abilities; }
  bool exact() const { return kind->abilities.exact; }
  /// A processor would not do it exactly.
  bool is_large() const { return !exact() || needs_card; }
  /// Roughly, of one point with its variance, given this many rows.
  double prediction_flops(Index rows) const {
    return kind->prediction_flops(static_cast<double>(rows), effort);
  }
};

}  // namespace kriga
