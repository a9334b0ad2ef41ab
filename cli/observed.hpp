#pragma once

#include <string>

#include "roles/observations.hpp"
#include "subcommand.hpp"

namespace kriga::cli {

Option slopes_option(FactColumns& columns);

/// A count means nothing without what it is out of. Fills in the fit's columns of trials and
/// exposure where `columns` names none, and throws a `DataError` if the table lacks one.
FactColumns with_size_columns(FactColumns columns, const table::Table& file,
                              const Posterior& model);

/// Why one of a target's values cannot be a count of this model, naming its line; or nothing.
std::string fault_in_counts(const table::Observations& data, const Posterior& model, Index target);

/// The complete rows of a table of the model's inputs and targets. Their facts are in the `named`
/// columns, or else in those of the fit. Of several targets, one that the table lacks is all NaN.
table::Observations read_observations(Invocation& invocation, const std::string& path,
                                      const Posterior& model, table::Purpose purpose,
                                      const FactColumns& named);

}  // namespace kriga::cli
