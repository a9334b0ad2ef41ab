#pragma once

#include "table/observations.hpp"

namespace kriga::table {

/// Sets `at_most` and `at_least`, from the targets' cells and from the columns of flags. A cell
/// such as ND is at most the floor. Either stays empty where no row has it.
///
/// Returns whether some target's cell says that it is below a limit.
bool read_limits(Table& table, const Selection& selection, Observations& data);

}  // namespace kriga::table
