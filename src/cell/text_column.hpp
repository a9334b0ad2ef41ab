#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cell/target.hpp"
#include "kriga/data.hpp"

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
  std::string unit = {};  ///< That the cells carry.
};

/// Reads a program's column of text as that column of a comma-separated file would be read.
TextColumn read_text(std::span<const std::optional<std::string_view>> given, TextRequest request,
                     const Note& note);

struct TextTarget {
  Vector values;  ///< NaN where a cell is missing.
  std::vector<std::string> classes = {};
  Vector at_most = {};  ///< 1 or 0 for each cell, or empty where none is a limit.
  Vector at_least = {};
};

/// The same for a target. Among declared labels and the model's classes, even NA is one.
TextTarget read_text_target(std::span<const std::optional<std::string_view>> given,
                            const std::string& name, const TargetRules& rules, const Note& note);

/// 1 or 0 for each cell.
Vector read_text_flags(std::span<const std::optional<std::string_view>> given,
                       const std::string& name);

}  // namespace kriga::table
