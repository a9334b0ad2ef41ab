// The column by which people know a table's rows, such as a sample's number or a station's name.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roles/observations.hpp"

namespace kriga::table {

/// Among the columns that `model` makes no use of, one that tells its rows apart, or its sites. Of
/// those that were excluded, which may be private, the rows are named only by one such as
/// `sample_id`.
std::optional<std::size_t> find_identifier(Table& table, const Posterior& model,
                                           const Roles& roles);

/// The cells of a column on these lines, which ascend, but for the empty ones.
std::map<Index, std::string> cells_by_line(Table& table, std::size_t column,
                                           const std::vector<Index>& lines);

}  // namespace kriga::table
