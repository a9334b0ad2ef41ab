// What predictions owe to hyperparameters that are estimates.
//
// With few rows their posterior is far from Gaussian, so it is probed: along each column of the
// symmetric root of the inverse curvature, both ways, to where the log posterior has fallen by 3/2.
// Those are the outer nodes of the three-point Gauss–Hermite rule, if it is Gaussian after all.
// Other kernels and optima join them, weighted by their posterior density. With many rows, the
// mean's derivative by the hyperparameters and their covariance are enough.
#pragma once

#include <vector>

#include "learn/learner.hpp"

namespace kriga {

/// Another model, whose differences from the fitted one add to its variance with this weight.
struct Alternative {
  double weight = 0;
  std::shared_ptr<const Program> program;
  Vector theta;
};

struct Uncertainty {
  std::vector<Alternative> alternatives;
  Matrix root;  ///< R with R Rᵀ the covariance of log θ, where there are no alternatives; or empty.
  /// Multiplies each variance: n/(n − p) for the p degrees of freedom that the hyperparameters took
  /// from the data, as for the residuals of a linear fit.
  double inflation = 1;
};

/// The symmetric root of the covariance of z at a trial's optimum.
Matrix covariance_root(const Trial& trial);

/// For finished trials, best first.
Uncertainty measure_uncertainty(const Learner& learner, const std::vector<Trial>& trials);

}  // namespace kriga
