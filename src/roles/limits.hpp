#pragma once

#include "roles/observations.hpp"

namespace kriga::table {

/// Sets `at_most` and `at_least`, from the targets' cells and from the columns of flags. Either
/// stays empty where no row has it. A cell such as ND is at most the floor.
///
/// Then puts the floor in those gaps that mean "too weak to be measured"; the others mean "not
/// measured", and stay. A mark such as <0.8 always means too weak. Without one, it is the table's
/// only kind of gap, unless the model's own table settled which.
void read_limits(Table& table, const Selection& selection, Observations& data);

}  // namespace kriga::table
