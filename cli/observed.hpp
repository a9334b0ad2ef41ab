#pragma once

#include <string>

#include "invocation.hpp"
#include "table/observations.hpp"

namespace kriga::cli {

/// The complete rows of a table of the model's inputs and targets, with its error bars if it has
/// them. Of several targets, one that the table lacks is all NaN.
table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model);

}  // namespace kriga::cli
