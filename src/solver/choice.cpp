#include "solver/choice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/names.hpp"
#include "kernel/finite_features.hpp"
#include "kernel/settings.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "solver/dense/dense.hpp"
#include "solver/weight_space/weight_space.hpp"

namespace kriga {
namespace {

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

constexpr std::array<Entry, 2> solvers = {{
    {"dense", quote_dense, make_dense_solver},
    {"weight_space", quote_weight_space, make_weight_space_solver},
}};

const Entry& entry_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Entry& entry : solvers) names.emplace_back(entry.name);
  return solvers.at(choose("solver", name, names));
}

}  // namespace

SolverReport choose_solver(const Problem& problem, const SolverNeeds& needs) {
  const Entry* best = nullptr;
  Quote cheapest;
  for (const Entry& entry : solvers) {
    const Quote quote = entry.quote(problem, needs);
    if (quote.obstacle.empty() && (best == nullptr || quote.flops < cheapest.flops)) {
      best = &entry;
      cheapest = quote;
    }
  }
  const bool automatic = needs.name == "auto";
  const Entry& entry = automatic ? *best : entry_named(needs.name);
  const Quote quote = entry.quote(problem, needs);
  const std::string advice = &entry == best ? "" : fmt::format("the {} solver can", best->name);
  if (!quote.obstacle.empty()) {
    throw UnsupportedError(fmt::format("the {} solver {}; {}", entry.name, quote.obstacle, advice));
  }
  require_memory(quote.bytes, fmt::format("the {} solver", entry.name), advice);
  return {.name = std::string(entry.name),
          .reason = std::string(automatic ? "the cheapest exact one for this kernel and size"
                                          : asked_for)};
}

std::unique_ptr<Solver> make_solver(const Problem& problem, const SolverReport& choice) {
  return entry_named(choice.name).make(problem);
}

std::shared_ptr<const Conditioned> condition(const Problem& problem, const Vector& theta,
                                             SolverReport& choice) {
  const std::unique_ptr<Solver> solver = make_solver(problem, choice);
  std::shared_ptr<const Conditioned> posterior;
  choice.jitter = least_jitter(
      [&](double jitter) { return (posterior = solver->condition(theta, jitter)) != nullptr; },
      choice.jitter);
  return posterior;
}

}  // namespace kriga
