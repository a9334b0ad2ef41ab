// The places of `step` terms, for the code that finds and reports them.
#pragma once

#include <vector>

#include "kernel/program.hpp"

namespace kriga {

/// Each is a coordinate of every point.
constexpr Index most_step_places = 1000;

/// Ascending, in the units of the column.
const std::vector<double>& places_of(const Leaf& step);
/// The leaves that are steps, and each alone a term of the outermost sum.
std::vector<Index> added_steps(const Program& program);
Term with_places(Term step, const std::vector<double>& places, bool are_dates);

}  // namespace kriga
