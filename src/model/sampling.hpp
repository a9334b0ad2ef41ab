#pragma once

#include "kriga/gp.hpp"
#include "model/model.hpp"

namespace kriga {

/// Up to this many points are drawn from their joint covariance; more, as whole functions.
constexpr Index most_joint_points = 4000;

Matrix sample_posterior(const std::shared_ptr<const Model>& model, const Inputs& x,
                        const SampleOptions& options);

/// Matheron's rule: a prior draw f, plus the posterior mean for the data less that draw's own
/// observations, f(X) + e, is a posterior draw (Wilson et al. 2020).
SampledFunctions posterior_functions(const std::shared_ptr<const Model>& model, Index count,
                                     std::uint64_t seed);

}  // namespace kriga
