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
#include "model/specification.hpp"

namespace kriga {

/// For finished trials, best first.
Uncertainty measure_uncertainty(const Learner& learner, const std::vector<Trial>& trials);

}  // namespace kriga
