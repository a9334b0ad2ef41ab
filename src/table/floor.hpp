#pragma once

#include <optional>

#include "kriga/data.hpp"
#include "table/table.hpp"

namespace kriga::table {

/// Puts `floor` in those gaps of the targets that mean "too weak to be measured", and notes how
/// many. The others mean "not measured", and stay.
///
/// A mark such as <0.8 always means too weak. Without one, it is the table's only kind of gap,
/// unless the model's own table settled which. Returns that kind, if there is one.
/// `has_limits` says that such cells were read as limits, so that they are no gaps.
std::optional<Gap> apply_floor(Table& table, Targets& y, double floor, bool has_limits);

}  // namespace kriga::table
