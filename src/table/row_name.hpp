#pragma once

#include <optional>
#include <string>

#include "table/records.hpp"

namespace kriga::table {

/// A cell that may name its row as a total or a statistic.
struct RowName {
  enum class Match {
    whole,  ///< "Total", "Grand total", "Mean (n=4)".
    part,   ///< "North Total", "Total nitrogen".
    hint,   ///< "SD", "N", "All": as often a label.
  };
  Match match;
  bool is_total;
  std::size_t column;
  std::string key;  ///< The cell, folded.
};

/// Looks at the first two cells that are filled.
std::optional<RowName> name_of_row(const Record& record);

}  // namespace kriga::table
