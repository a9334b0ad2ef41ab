#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kriga/posterior.hpp"

namespace kriga {

struct LikelihoodGradient {
  double value = 0;
  /// ∂ value / ∂ log parameter, by name, for each parameter that is not `fixed`, and "noise".
  std::vector<std::pair<std::string, double>> gradient;
};

/// A prior: y = m(x) + f(x) + e, with f ~ GP(0, k) and e ~ N(0, noise² + y_error²).
///
///     const GP gp{.kernel = "matern52(length=[2, 2])", .mean = "zero", .noise = 0.1};
///     const Prediction p = gp.condition(x, y).predict(new_x);
struct GP {
  /// Without one, `fit` chooses it from the data and all else takes Matérn 5/2.
  std::optional<Kernel> kernel = {};
  Mean mean = {};
  /// An sd that `fit` holds fixed; 0 interpolates. Without one, `fit` learns it, and `condition`
  /// needs error bars or a `white` term to stand for it.
  std::optional<double> noise = {};
  /// Whether `fit` lets a learned noise vary. Left to itself, it may if it also chooses the kernel.
  NoiseForm noise_form = NoiseForm::automatic;

  /// The posterior at the hyperparameters as given.
  Posterior condition(const Inputs& x, const Targets& y, const ConditionOptions& = {}) const;
  /// The posterior at hyperparameters learned from the data.
  Posterior fit(const Inputs& x, const Targets& y, const FitOptions& = {}) const;

  double log_marginal_likelihood(Inputs x, Vector y, const ConditionOptions& = {}) const;
  LikelihoodGradient log_marginal_likelihood_gradient(Inputs x, Vector y,
                                                      const ConditionOptions& = {}) const;

  /// Draws from the prior, one a row. Estimated coefficients of the mean count as 0.
  Matrix sample(const Inputs& x, const SampleOptions& options = {}) const;
  SampledFunctions sample_functions(Index n, std::uint64_t seed = 0) const;
};

/// The automatic fit: `GP{}.fit(x, y, options)`.
Posterior fit(const Inputs& x, const Targets& y, const FitOptions& options = {});

}  // namespace kriga
