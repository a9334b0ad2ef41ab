// Sites so far from all the others that their coordinates are likely mistakes.
#pragma once

#include <string>
#include <vector>

#include "data/sites.hpp"

namespace kriga {

/// For each of the distinct `ground_points`.
std::vector<bool> are_stray(const Matrix& ground);
/// The rows at such sites, ascending. `sites` are those of `x`.
std::vector<Index> stray_rows(const Matrix& x, const Place& place, const Sites& sites);
/// A sentence without its stop, on one or more of those rows.
std::string stray_note(const Inputs& x, const std::vector<Index>& rows);

}  // namespace kriga
