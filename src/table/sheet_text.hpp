// A workbook's sheet as comma-separated text, a line a row, so that one reader serves both.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "cell/options.hpp"

namespace kriga::table {

/// Stands for a line break inside a cell.
inline constexpr char sheet_line_break = '\v';

/// What the text no longer shows.
struct SheetColumn {
  bool has_values = false;  ///< Some cell was not held as text.
  bool has_point = false;   ///< And has a fraction, so that its point is a decimal one.
};

/// Of the sheet that the options name, or else the likeliest. Rows end at their last
/// cell. It is for the caller to check that `text` took all.
std::vector<SheetColumn> write_sheet_text(std::FILE* archive, const std::string& name,
                                          const Options& options, std::FILE* text);

}  // namespace kriga::table
