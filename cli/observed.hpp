#pragma once

#include <string>

#include "invocation.hpp"
#include "table/observations.hpp"

namespace kriga::cli {

/// The complete rows of a table of the model's inputs and targets. Their facts are in the `named`
/// columns, or else in those of the fit. Of several targets, one that the table lacks is all NaN.
table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model, table::Purpose purpose,
                                      const FactColumns& named);

}  // namespace kriga::cli
