#include "solver/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/names.hpp"
#include "kernel/finite_features.hpp"
#include "kernel/settings.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "solver/dense/dense.hpp"
#include "solver/state_space/state_space.hpp"
#include "solver/vecchia/vecchia.hpp"
#include "solver/weight_space/weight_space.hpp"

namespace kriga {
namespace {

// Budgets are in flops a row for one evaluation, of which the dense solver takes n². At them, two
// cores learn in some ten seconds, and condition and cross-validate in some thirty.
constexpr double learning_budget = 3000.0 * 3000;
constexpr double conditioning_budget = 12'000.0 * 12'000;
constexpr double share_of_memory = 0.5;

// Predictions start with enough neighbours to fill a gap in a map, which left-out rows do not show,
// and may double them; see `settle_approximation`.
constexpr int first_neighbors = 100;
constexpr int most_default_neighbors = 400;

/// What a solver would take for one evaluation, or why it cannot be used.
struct Quote {
  std::string obstacle = {};
  double flops = 0;
  double bytes = 0;
};

struct Entry {
  std::string_view name;
  Quote (*quote)(const Problem&, const SolverNeeds&);
  std::unique_ptr<Solver> (*make)(const Problem&);
};

Quote quote_dense(const Problem& problem, const SolverNeeds& needs) {
  const auto n = static_cast<double>(problem.data->size());
  return {.flops = n * n * n, .bytes = (needs.held_out_objective ? 28 : 5) * n * n};
}

Quote quote_weight_space(const Problem& problem, const SolverNeeds& needs) {
  const double features = count_features(*problem.program);
  if (std::isinf(features)) return {"takes only linear, polynomial, bias and features terms"};
  if (features > most_features) return {fmt::format("takes at most {} features", most_features)};
  if (needs.noise_free) return {"needs noise above 0"};
  if (needs.held_out_objective) return {"cannot learn from held-out rows"};
  const auto n = static_cast<double>(problem.data->size());
  return {.flops = features * features * (2 * n + 3 * features),
          .bytes = 200 * features * features};
}

Quote quote_state_space(const Problem& problem, const SolverNeeds& needs) {
  const StateSpaceCost cost = state_space_cost(problem);
  if (cost.obstacle.empty() && needs.held_out_objective) return {"cannot learn from held-out rows"};
  return {cost.obstacle, cost.flops, cost.bytes};
}

constexpr std::array<Entry, 3> solvers = {{
    {"dense", quote_dense, make_dense_solver},
    {"weight_space", quote_weight_space, make_weight_space_solver},
    {"state_space", quote_state_space, make_state_space_solver},
}};

/// As many as n·m³ = 10⁹ allows: 60 at 4,500 rows, and 20 from 125,000. The user's number may cost
/// a hundred times that, or whatever it takes if it means all rows.
int likelihood_neighbors(const Problem& problem, std::optional<int> given) {
  const auto within = [&](double budget) {
    return std::max(static_cast<int>(std::cbrt(budget / problem.data->size())), 20);
  };
  if (!given) return std::min(within(1e9), 60);
  return std::min(*given, *given >= problem.data->size() - 1 ? most_neighbors : within(1e11));
}

/// Their features take 8 bytes a knot and a row, which is held to 200 MB down to the 150 knots that
/// carry a smooth function through heavy noise.
Index affordable_knots(const Problem& problem) {
  const auto n = static_cast<double>(problem.data->size());
  const double wanted = std::clamp<double>(2.4e7 / n, 150, most_knots);
  return static_cast<Index>(std::min(wanted, share_of_memory * memory_limit() / (16 * n)));
}

/// Together they take half as long as the dense solver at the switch: 27 there, and none from some
/// 32,000 rows, by when the further rows have made up for them.
Index affordable_passes(const Problem& problem) {
  const double passes = 4e9 / std::pow(problem.data->size(), 2);
  return passes < 4 ? 0 : static_cast<Index>(std::min<double>(passes, most_passes));
}

Quote quote_approximation(const Problem& problem, const SolverNeeds& needs) {
  if (needs.held_out_objective) return {"cannot learn from held-out rows"};
  const Dataset& data = *problem.data;
  if (std::min<Index>(needs.neighbors.value_or(0), data.size()) > most_neighbors) {
    return {fmt::format("takes at most {} neighbours", most_neighbors)};
  }
  const Index neighbors = likelihood_neighbors(problem, needs.neighbors);
  const Index numbers = data.x.cols() + 5 * problem.program->coordinates + 4 * data.basis.cols();
  return {.bytes = static_cast<double>(data.size() * (4 * neighbors + 8 * numbers + 200))};
}

const Entry* exact_solver_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Entry& entry : solvers) names.emplace_back(entry.name);
  names.emplace_back(approximation);
  const std::size_t position = choose("solver", name, names);
  return position < solvers.size() ? &solvers.at(position) : nullptr;
}

Quote quote_of(const std::string& name, const Problem& problem, const SolverNeeds& needs) {
  const Entry* exact = exact_solver_named(name);
  return (exact != nullptr ? exact->quote : quote_approximation)(problem, needs);
}

SolverReport choose_automatically(const Problem& problem, const SolverNeeds& needs) {
  const auto copies = static_cast<double>(needs.copies);
  const auto rank = [&](const Quote& quote) {
    const double bytes = copies * quote.bytes;
    return std::tuple(!quote.obstacle.empty(),
                      bytes > 1e8 && bytes > share_of_memory * memory_limit(), quote.flops);
  };
  const Entry& cheapest = *std::ranges::min_element(
      solvers, {}, [&](const Entry& entry) { return rank(entry.quote(problem, needs)); });
  const Quote quote = cheapest.quote(problem, needs);
  const double budget = static_cast<double>(problem.data->size()) *
                        (needs.learning ? learning_budget : conditioning_budget) / copies;
  const bool too_large = std::get<1>(rank(quote));
  if (needs.held_out_objective || (quote.flops <= budget && !too_large)) {
    return {std::string(cheapest.name), "the cheapest exact one for this kernel and size"};
  }
  return {std::string(approximation),
          too_large ? fmt::format("an exact one ({}) would need {:.3g} GB, over half the memory",
                                  cheapest.name, quote.bytes / 1e9)
                    : fmt::format("an exact one ({}) would take {:.3g} times the budget of time",
                                  cheapest.name, quote.flops / budget)};
}

std::string advice_for(const Problem& problem, SolverNeeds needs, std::string_view refused) {
  needs.neighbors.reset();
  const std::string able = choose_automatically(problem, needs).name;
  if (able != refused) return fmt::format("the {} solver can", able);
  return needs.held_out_objective ? "the vecchia solver can, with the objective map or ml"
                                  : "leave their number to it, or give fewer rows";
}

}  // namespace

SolverReport choose_solver(const Problem& problem, const SolverNeeds& needs) {
  SolverReport choice = needs.name == "auto" ? choose_automatically(problem, needs)
                                             : SolverReport{needs.name, std::string(asked_for)};
  const Entry* exact = exact_solver_named(choice.name);
  choice.name = exact != nullptr ? exact->name : approximation;
  const Quote quote = quote_of(choice.name, problem, needs);
  const std::string advice = advice_for(problem, needs, choice.name);
  if (!quote.obstacle.empty()) {
    throw UnsupportedError(
        fmt::format("the {} solver {}; {}", choice.name, quote.obstacle, advice));
  }
  require_memory(quote.bytes, fmt::format("the {} solver", choice.name), advice);
  if (exact == nullptr) {
    choice.exact = false;
    choice.neighbors = std::min(needs.neighbors.value_or(0), most_neighbors);
    choice.likelihood_neighbors = likelihood_neighbors(problem, needs.neighbors);
  }
  return choice;
}

void refuse_by_size(const std::string& name, Index rows) {
  if (name == "auto" || exact_solver_named(name) != &solvers.front()) return;
  const auto n = static_cast<double>(rows);
  // With fewer rows the copies are quick, and the later refusal can say which solver is best.
  if (n > 3e5) require_memory(5 * n * n, "the dense solver", "the vecchia solver can");
}

SolverReport choose_solver_after_learning(const Problem& problem, SolverNeeds needs) {
  needs.learning = false;
  SolverReport choice = choose_solver(problem, needs);
  const bool finished = exact_finishing_evaluations(problem, needs) > 0;
  needs.learning = true;
  const SolverReport learned = choose_solver(problem, needs);
  if (is_approximation(learned) && !is_approximation(choice)) {
    choice.reason += fmt::format(
        "; to save time, the hyperparameters were learned approximately ({}, {} neighbours){}",
        learned.name, learned.likelihood_neighbors, finished ? " but for the last steps" : "");
  }
  return choice;
}

int exact_finishing_evaluations(const Problem& problem, const SolverNeeds& needs) {
  if (needs.name != "auto" || choose_solver(problem, needs).name != solvers.front().name) return 0;
  const double count = 12 * std::pow(learning_budget, 1.5) / quote_dense(problem, needs).flops;
  return count < 2 ? 0 : static_cast<int>(std::min(count, 12.0));
}

std::unique_ptr<Solver> make_solver(const Problem& problem, const SolverReport& choice,
                                    bool may_skip_rows) {
  if (const Entry* exact = exact_solver_named(choice.name)) return exact->make(problem);
  VecchiaSettings settings{choice.neighbors > 0 ? choice.neighbors : first_neighbors,
                           choice.likelihood_neighbors, choice.knots, choice.passes};
  if (may_skip_rows) {
    // These pin a handful of parameters to a percent or two, which no prediction notices.
    const double affordable = 3e10 / std::pow(choice.likelihood_neighbors, 3);
    settings.most_conditionals = static_cast<Index>(std::clamp(affordable, 1e4, 4e4));
  }
  return make_vecchia_solver(problem, settings);
}

std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             SolverReport& choice) {
  const std::unique_ptr<Solver> solver = make_solver(problem, choice);
  std::shared_ptr<const Conditioned> posterior;
  choice.jitter = least_jitter(
      [&](double jitter) { return (posterior = solver->condition(theta, jitter)) != nullptr; },
      choice.jitter);
  if (!is_approximation(choice) || !choice.accuracy.empty()) return posterior;
  return settle_approximation(
      *posterior,
      {choice.neighbors > 0 ? 0 : most_default_neighbors, choice.likelihood_neighbors,
       affordable_knots(problem), affordable_passes(problem)},
      choice);
}

double prediction_flops(const SolverReport& choice, Index rows) {
  const double neighbors = std::max(choice.neighbors, first_neighbors);
  const double knots = choice.knots;
  // A kernel's value, and a small factorisation's part in it, take as long as 300 flops of gemm.
  if (is_approximation(choice))
    return neighbors * neighbors * (300 + knots) + 10 * knots * knots +
           (choice.passes > 0 ? 100 * static_cast<double>(rows) : 0);
  return choice.name == solvers.front().name ? std::pow(rows, 2) : 1e4;
}

}  // namespace kriga
