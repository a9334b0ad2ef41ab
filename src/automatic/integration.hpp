// The members of a structural model of a short series, whose optimum means little: its posterior is
// sampled, with importance weights.
//
// The draws are stratified, from the normal approximation at the optimum. Multiplying all sds by
// one number changes the likelihood in closed form, so that number and the mean are integrated out
// exactly. The likelihood is tempered, since no series is quite of the model's kind and forecasts
// suffer most from that. A few of the draws, resampled by weight, then stand for them all.
#pragma once

#include <vector>

#include "learn/learner.hpp"
#include "model/member.hpp"

namespace kriga {

/// Whether the rows are few and Gaussian, and all their variances have one free factor.
bool is_integrable(const Learner& learner, const Trial& trial);

/// How many of the `picks` fall on each weight. They are evenly spaced,
/// so that no count is out by as much as one.
std::vector<Index> resampled_counts(const Vector& weights, Index picks);

/// At most `count` members, which together have this weight.
std::vector<Hyperparameters> integrate(const Learner& learner, const Trial& trial, Index count,
                                       double weight);

}  // namespace kriga
