// The members of a posterior: what predictions owe to hyperparameters that are estimates.
//
// With few rows their posterior is far from Gaussian, so it is probed. The best optimum keeps a
// third of its weight. The rest goes to two points along each column of a root of the inverse
// curvature, on one contour of the log posterior: were it Gaussian after all, they would have about
// its covariance. With many rows, or rows that take an iteration each time, an optimum's covariance
// stands for those points. Where rows are few, other kernels and optima join the best, weighted by
// their posterior density. A structural model is sampled instead: see integration.hpp.
#pragma once

#include <vector>

#include "learn/learner.hpp"
#include "model/specification.hpp"

namespace kriga {

/// Heaviest first, from finished trials, best first.
std::vector<Hyperparameters> members_of(const Learner& learner, const std::vector<Trial>& trials,
                                        bool averaged);

}  // namespace kriga
