#include "model/given.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kriga/error.hpp"

namespace kriga {

void check_noise(std::optional<double> noise) {
  if (!noise || (*noise >= 0 && *noise <= 1e100)) return;
  throw UsageError(fmt::format("the noise is an sd, finite and not negative, and is {}", *noise));
}

void check_options(const GP& gp, const FitOptions& options) {
  check_noise(gp.noise);
  check_neighbors(options.neighbors, options.solver);
  if (options.starts.value_or(1) < 1 || options.starts.value_or(1) > 1000) {
    throw UsageError("starts must be from 1 to 1000");
  }
  if (options.likelihood != "auto") likelihood_named(options.likelihood);
  if (gp.noise && gp.noise_form == NoiseForm::varying) {
    throw UsageError("the noise is either a number or varying, not both");
  }
  if (options.folds < 2) throw UsageError("folds must be at least 2");
  if (!gp.kernel && !options.bounds.empty()) throw UsageError("bounds need a kernel to refer to");
}

Kernel kernel_or_default(const GP& gp, const Inputs& x) {
  if (gp.kernel) return *gp.kernel;
  std::vector<ExpressionPointer> factors;
  for (const Column& column : x.columns) {
    if (column.kind != ColumnKind::label) continue;
    factors.push_back(make_term({.family = find_family("category"), .columns = {column.name}}));
  }
  if (factors.size() < x.columns.size()) {
    factors.insert(factors.begin(), make_term({.family = find_family("matern52")}));
  }
  return Kernel(combine(Expression::Kind::product, factors));
}

bool holds_function(const Kernel& kernel) {
  bool found = false;
  for_each_term(*kernel.root(), [&](const Term& term) { found = found || !term.maps.empty(); });
  return found;
}

Posterior for_each_target(const GP& gp, std::vector<Observations> targets,
                          const std::function<std::shared_ptr<const Model>(Observations)>& make) {
  std::vector<std::shared_ptr<const Model>> models(targets.size());
  const auto make_one = [&](Index j) {
    const std::string prefix = targets.size() > 1 ? "target '" + targets[j].target + "': " : "";
    try {
      models[j] = make(std::move(targets[j]));
    } catch (const DataError& error) {
      throw DataError(prefix + error.what());
    } catch (const FitError& error) {
      throw FitError(prefix + error.what());
    }
  };
  // A large problem has work for all threads by itself, and may need all the memory.
  const bool small = std::ranges::all_of(targets, [](auto& rows) { return rows.size() <= 2000; });
  if (small && !gp.mean.callable() && !(gp.kernel && holds_function(*gp.kernel))) {
    parallel_for(std::ssize(targets), make_one);
  } else {
    for (Index j = 0; j < std::ssize(targets); ++j) make_one(j);
  }
  return Posterior(std::move(models));
}

}  // namespace kriga
