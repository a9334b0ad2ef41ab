#pragma once

#include <string>
#include <vector>

#include "cell/options.hpp"
#include "table/source.hpp"

namespace kriga::table {

/// Where the table lies in a file and how it is split, as told from its first lines.
struct Layout {
  char separator = ',';
  std::vector<std::string> header = {};  ///< As typed; all empty where the file has no header.
  Index header_line = 0;                 ///< 0 where the file has no header.
  Index first_line = 1;                  ///< Of the data.
  std::vector<bool> holds_values = {};   ///< By column: mostly numbers or times.
  std::vector<Index> title_lines = {};   ///< Above the header, comments aside.
  std::vector<Index> unit_lines = {};    ///< Between the header and the data.
  std::vector<std::string> units = {};   ///< By column, from the first of those; may be empty.
};

/// Tries each separator, finds the likeliest header under it, and keeps the separator under which
/// the header and the rows below agree best.
Layout find_layout(Source& source, const Options& options);

}  // namespace kriga::table
