#pragma once

#include <string>

#include "invocation.hpp"
#include "kriga/prediction.hpp"
#include "table/observations.hpp"

// What the subcommands that compare a model with observations share.

namespace kriga::cli {

/// The complete rows of a table of the model's inputs and targets, with its error bars if it has
/// them. Of several targets, one that the table lacks is all NaN.
table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model);

/// One target's scores, in words or in JSON. `method` says what was scored.
std::string score_summary(const Invocation& invocation, const std::string& target,
                          const std::string& method, const Scores& scores, double level);

}  // namespace kriga::cli
