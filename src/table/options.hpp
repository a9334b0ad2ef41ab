#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/time.hpp"
#include "kriga/matrix.hpp"
#include "kriga/provenance.hpp"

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
  std::optional<Index> footer = {};       ///< Rows at the end that are no part of it.
  std::vector<std::string> missing = {};  ///< Cells that mean "no value", besides the usual ones.
  std::vector<double> real = {};  ///< Values that were measured, though they look like codes.
  std::vector<std::string> labels = {};  ///< Columns to read as labels, whatever they hold.
  /// Column and value; all must hold.
  std::vector<std::pair<std::string, std::string>> where = {};
  /// Columns that will be asked for: they mark the header.
  std::vector<std::string> expected = {};
  std::vector<std::string> excluded = {};      ///< Columns that no other may draw on.
  Provenance known = {};                       ///< How a model's own table was read.
  std::vector<std::string> known_labels = {};  ///< The model's, which never name a row of totals.
  bool may_be_empty = false;                   ///< A header alone is then no error.
  Note note = [](const std::string&) {};
  /// Told now and then that at least so many rows have the first expected column. It may throw.
  std::function<void(Index rows)> counted = [](Index) {};
};

}  // namespace kriga::table
