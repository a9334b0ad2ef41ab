#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/time.hpp"
#include "kriga/matrix.hpp"

namespace kriga::table {

inline constexpr std::size_t most_columns = 10'000;
inline constexpr std::size_t most_line_bytes = std::size_t{4} << 20;
inline constexpr Index most_grid_points = 20'000'000;

enum class DecimalMark { point, comma };

/// Told, in a sentence, of whatever was skipped or assumed.
using Note = std::function<void(const std::string&)>;

/// What the user says of a file. Whatever is left unset is worked out from the file itself.
struct Options {
  std::string encoding = "UTF-8";
  std::optional<char> separator = {};  ///< A blank stands for any run of blanks and tabs.
  std::optional<DecimalMark> decimal = {};
  std::optional<DateOrder> dates = {};
  Index skip = 0;                         ///< Lines at the top that are no part of the table.
  std::vector<std::string> missing = {};  ///< Cells that mean "no value", besides the usual ones.
  std::vector<std::string> labels = {};   ///< Columns to read as labels, whatever they hold.
  std::vector<std::pair<std::string, std::string>> where =
      {};  ///< Column and value; all must hold.
  std::vector<std::string> expected =
      {};  ///< Columns that will be asked for: they mark the header.
  Note note = [](const std::string&) {};
};

}  // namespace kriga::table
