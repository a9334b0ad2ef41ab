#include "solver/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "card/choice.hpp"
#include "data/names.hpp"
#include "kernel/slope.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "solver/dense/dense.hpp"
#include "solver/faint_noise.hpp"
#include "solver/mixed/mixed.hpp"
#include "solver/state_space/state_space.hpp"
#include "solver/vecchia/vecchia.hpp"
#include "solver/weight_space/weight_space.hpp"

namespace kriga {
namespace {

constexpr std::array solvers = {&dense_solver, &weight_space_solver, &state_space_solver,
                                &mixed_solver, &vecchia_solver};
/// It takes any kernel at any size.
constexpr const SolverKind* approximation = &vecchia_solver;

// Budgets are in flops a row for one evaluation, of which the dense solver takes n². At them, two
// cores learn in some ten seconds, and condition and cross-validate in some thirty.
constexpr double learning_budget = 3000.0 * 3000;
constexpr double conditioning_budget = 12'000.0 * 12'000;
constexpr double share_of_memory = 0.5;

const SolverKind* solver_named(const std::string& name) {
  std::vector<std::string> names;
  for (const SolverKind* kind : solvers) names.emplace_back(kind->name);
  return solvers.at(choose("solver", name, names));
}

/// The GPU that would hold this solver's matrix, if any.
const card::Card* card_of(const SolverKind* kind, const Process& process,
                          const SolverNeeds& needs) {
  if (kind != &dense_solver) return nullptr;
  return card::card_for(
      {process.rows->measurement_count(), needs.learning, needs.copies, needs.is_main});
}

Quote quote_of(const SolverKind* kind, const Process& process, const SolverNeeds& needs) {
  if (process.rows->slopes && !kind->abilities.observed_slopes)
    return {"cannot take observed slopes"};
  Quote quote = kind->quote(process, needs);
  if (quote.obstacle.empty() && needs.held_out_objective && !kind->abilities.held_out_objective) {
    return {"cannot learn from held-out rows"};
  }
  if (needs.solves && kind->abilities.exact && !kind->abilities.solve) return {"has no inverse"};
  return quote;
}

/// Asks each solver once, since a quote may take a pass over the rows.
class Quotes {
 public:
  Quotes(const Process& process, const SolverNeeds& needs) : process_(process), needs_(needs) {}

  const Quote& of(const SolverKind* kind) {
    std::optional<Quote>& known = known_.at(std::ranges::find(solvers, kind) - solvers.begin());
    return known ? *known : known.emplace(quote_of(kind, process_, needs_));
  }

 private:
  const Process& process_;
  const SolverNeeds& needs_;
  std::array<std::optional<Quote>, solvers.size()> known_;
};

SolverPlan choose_automatically(const Process& process, const SolverNeeds& needs, Quotes& quotes) {
  if (process.rows->slopes) return {&dense_solver, "the one that takes observed slopes"};
  const auto copies = static_cast<double>(needs.copies);
  const auto too_large = [&](const Quote& quote) {
    return copies * quote.bytes > 1e8 && copies * quote.bytes > share_of_memory * memory_limit();
  };
  const SolverKind* cheapest = std::ranges::min(solvers, {}, [&](const SolverKind* kind) {
    const Quote quote = kind->abilities.exact ? quotes.of(kind) : Quote{"inexact"};
    return std::tuple(!quote.obstacle.empty(), too_large(quote), quote.flops);
  });
  const bool loses_digits = cheapest == &state_space_solver && needs.noise_free &&
                            !needs.learning && has_analytic_term(*process.program);
  if (loses_digits) cheapest = &dense_solver;
  const Quote& quote = quotes.of(cheapest);
  const double budget = static_cast<double>(process.rows->size()) *
                        (needs.learning ? learning_budget : conditioning_budget) / copies;
  const char* reason = loses_digits ? "the one that keeps its digits under so little noise"
                                    : "the cheapest exact one for this kernel and size";
  if (needs.held_out_objective || (quote.flops <= budget && !too_large(quote)))
    return {cheapest, reason};
  if (card_of(cheapest, process, needs) != nullptr)
    return {.kind = cheapest, .reason = reason, .needs_card = true};
  return {approximation,
          too_large(quote)
              ? fmt::format("an exact one ({}) would need {:.3g} GB, over half the memory",
                            cheapest->name, quote.bytes / 1e9)
              : fmt::format("an exact one ({}) would take {:.3g} times the budget of time",
                            cheapest->name, quote.flops / budget)};
}

std::string advice_for(const Process& process, SolverNeeds needs, const SolverKind* refused) {
  needs.neighbors.reset();
  needs.is_main = false;
  Quotes quotes(process, needs);
  const SolverKind* able = choose_automatically(process, needs, quotes).kind;
  if (able != refused) return fmt::format("the {} solver can", able->name);
  if (process.rows->slopes) return "give fewer rows, or slopes for only some (NaN for the others)";
  return needs.held_out_objective ? "the vecchia solver can, with the objective map or ml"
                                  : "leave their number to it, or give fewer rows";
}

}  // namespace

SolverPlan choose_solver(const Process& process, const SolverNeeds& needs) {
  card::refuse_missing_card();
  if (const auto& slopes = process.rows->slopes)
    require_differentiable(*process.program, slopes->direction);
  Quotes quotes(process, needs);
  SolverPlan plan =
      needs.name == "auto" && !needs.approximate
          ? choose_automatically(process, needs, quotes)
          : SolverPlan{needs.approximate ? approximation : solver_named(needs.name), "asked for"};
  const Quote& quote = quotes.of(plan.kind);
  const std::string subject = fmt::format("the {} solver", plan.kind->name);
  if (!quote.obstacle.empty()) {
    throw UnsupportedError(
        fmt::format("{} {}; {}", subject, quote.obstacle, advice_for(process, needs, plan.kind)));
  }
  const bool on_card = plan.needs_card || card_of(plan.kind, process, needs) != nullptr;
  // The held-out objective works on the host's copy of the inverse.
  if ((!on_card || needs.held_out_objective) && !has_memory(quote.bytes))
    require_memory(quote.bytes, subject, advice_for(process, needs, plan.kind));
  plan.effort = quote.effort;
  plan.most = quote.most;
  return plan;
}

SolverPlan choose_solver_after_learning(const Process& process, SolverNeeds needs) {
  needs.learning = false;
  SolverPlan plan = choose_solver(process, needs);
  const bool finished = exact_finishing_evaluations(process, needs) > 0;
  needs.learning = true;
  if (const SolverPlan learned = choose_solver(process, needs); plan.exact() && !learned.exact()) {
    plan.reason += fmt::format(
        "; to save time, the hyperparameters were learned approximately ({}, {} neighbours){}",
        learned.kind->name, learned.effort.likelihood_neighbors,
        finished ? " but for the last steps" : "");
  } else if (const card::Card* card = card_of(learned.kind, process, needs);
             card != nullptr && card != card_of(plan.kind, process, {})) {
    plan.reason += "; the hyperparameters were learned on the " + card->properties().name;
  }
  return plan;
}

std::optional<SolverPlan> choose_solver_with_weights(const Process& process,
                                                     const SolverNeeds& needs) {
  for (const SolverKind* kind : solvers) {
    if (kind->abilities.feature_weights && quote_of(kind, process, needs).obstacle.empty()) {
      return choose_solver(process, {.name = std::string(kind->name)});
    }
  }
  return std::nullopt;
}

int exact_finishing_evaluations(const Process& process, const SolverNeeds& needs) {
  if (needs.name != "auto" || choose_solver(process, needs).kind != &dense_solver) return 0;
  const double count =
      12 * std::pow(learning_budget, 1.5) / dense_solver.quote(process, needs).flops;
  return count < 2 ? 0 : static_cast<int>(std::min(count, 12.0));
}

void check_neighbors(std::optional<int> neighbors, const std::string& solver) {
  if (neighbors && solver != "auto" && solver != approximation->name) {
    throw UsageError(fmt::format("neighbors are for the {} solver, and {} was named",
                                 approximation->name, solver));
  }
  if (neighbors.value_or(1) < 1) throw UsageError("neighbors must be at least 1");
}

void refuse_by_size(const std::string& name, Index rows) {
  if (name == "auto" || solver_named(name) != &dense_solver) return;
  // With fewer rows the copies are quick, and the later refusal can say which solver is best.
  if (rows > 300'000) {
    require_memory(dense_bytes(rows, {}), "the dense solver", "the vecchia solver can");
  }
}

void refuse_if_unable(const Process& process, const SolverPlan& plan) {
  const Index neighbors = std::max(plan.effort.neighbors, plan.effort.likelihood_neighbors);
  choose_solver(process, {.name = std::string(plan.kind->name),
                          .neighbors = static_cast<int>(neighbors),
                          .is_main = true});
}

SolverPlan plan_beside(const Process& process, const SolverPlan& plan,
                       const Conditioned& posterior) {
  if (posterior.report().device.empty() || card_of(plan.kind, process, {}) != nullptr) return plan;
  return choose_solver(process, {});
}

SolverPlan plan_to_reopen(const Process& process, const SolverReport& saved) {
  if (saved.device.empty() ||
      has_memory(dense_bytes(process.rows->measurement_count(), {}) / share_of_memory) ||
      process.rows->slopes || card_of(&dense_solver, process, {.is_main = true}) != nullptr)
    return plan_from(saved);
  SolverPlan plan = choose_solver(process, {.approximate = true});
  plan.warning = fmt::format(
      "the model was fitted exactly on a GPU ({}); here that would take over half the memory, so "
      "its predictions are approximate",
      saved.device);
  return plan;
}

SolverReport report_of(const SolverPlan& plan, const Conditioned& posterior) {
  SolverReport report = posterior.report();
  report.reason = plan.reason;
  return report;
}

SolverPlan plan_from(const SolverReport& report) {
  const SolverKind* kind = solver_named(report.name);
  if (!(report.jitter >= 0) || report.neighbors < (kind->abilities.exact ? 0 : 1) ||
      std::min({report.likelihood_neighbors, report.knots, report.passes}) < 0 ||
      report.knots > most_knots || report.passes > most_passes ||
      std::clamp(report.shared_neighbors, 0, most_shared_neighbors) != report.shared_neighbors ||
      std::clamp(report.blocks, 0, most_blocks) != report.blocks) {
    throw DataError("the solver's setting is not valid");
  }
  return {.kind = kind,
          .reason = report.reason,
          .jitter = report.jitter,
          .effort = {.neighbors = report.neighbors,
                     .likelihood_neighbors = report.likelihood_neighbors,
                     .knots = report.knots,
                     .passes = report.passes,
                     .shared_neighbors = report.shared_neighbors,
                     .blocks = report.blocks}};
}

}  // namespace kriga
