#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "data/time.hpp"
#include "kriga/matrix.hpp"
#include "kriga/provenance.hpp"

namespace kriga::table {

inline constexpr std::size_t most_columns = 10'000;
inline constexpr std::size_t most_line_bytes = std::size_t{4} << 20;
inline constexpr std::size_t most_sheet_cells = 50'000'000;  ///< Its columns times its filled rows.
inline constexpr Index most_grid_points = 20'000'000;

enum class DecimalMark { point, comma };

/// Told, in a sentence, of whatever was skipped or assumed.
using Note = std::function<void(const std::string&)>;

/// A row is wanted if its cell is below, equal to or above a value, as these allow.
struct Condition {
  std::string column;
  std::vector<std::string> values;  ///< As it was typed; and then its items, if it may be a list.
  bool below = false;
  bool equal = true;
  bool above = false;

  bool is_ordered() const { return below != above; }
};

/// What the user says of a file. Whatever is left unset is worked out from the file itself.
struct Options {
  std::string encoding = "UTF-8";
  std::string sheet = {};              ///< A workbook's, by its name or its number.
  std::optional<char> separator = {};  ///< A blank stands for any run of blanks and tabs.
  std::optional<DecimalMark> decimal = {};
  std::optional<DateOrder> dates = {};
  Index skip = 0;                         ///< Lines at the top that are no part of the table.
  std::optional<Index> footer = {};       ///< Rows at the end that are no part of it.
  std::vector<std::string> missing = {};  ///< Cells that mean "no value", besides the usual ones.
  std::vector<double> real = {};  ///< Values that were measured, though they look like codes.
  std::vector<std::string> labels = {};  ///< Columns to read as labels, whatever they hold.
  std::vector<Condition> where = {};     ///< All must hold.
  /// Columns that will be asked for: they mark the header.
  std::vector<std::string> expected = {};
  std::vector<std::string> excluded = {};  ///< Columns that no other may draw on.
  /// The columns that may be read as the parts of one date. Empty means any that is not expected.
  std::optional<std::vector<std::string>> joinable = {};
  std::vector<std::string> unjoinable = {};   ///< But for these, which have roles of their own.
  Provenance known = {};                      ///< How a model's own table was read.
  std::vector<std::string> known_names = {};  ///< The model's inputs and targets.
  std::vector<std::string> known_targets = {};
  std::vector<std::string> known_labels = {};  ///< The model's, which never name a row of totals.
  bool may_be_empty = false;                   ///< A header alone is then no error.
  Note note = [](const std::string&) {};
  /// Told now and then that at least so many rows have the first expected column. It may throw.
  std::function<void(Index rows)> counted = [](Index) {};
};

}  // namespace kriga::table
