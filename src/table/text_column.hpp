#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kriga/data.hpp"
#include "table/options.hpp"

namespace kriga::table {

struct TextRequest {
  std::string place;  ///< What messages call the column.
  Column column;      ///< Its labels are never taken for a missing value, even NA.
  bool kind_is_known = false;
  bool optional = false;  ///< Then a cell of another kind is infinite, and no error.
};

struct TextColumn {
  Vector values;  ///< NaN where a cell is missing.
  Column column;  ///< Labels that the request lacked follow its own, sorted.
  TimeSpelling spelling = TimeSpelling::plain;
};

/// Reads a program's column of text as that column of a comma-separated file would be read.
TextColumn read_text(std::span<const std::optional<std::string_view>> given, TextRequest request,
                     const Note& note);

}  // namespace kriga::table
