// Checking users' points, and matching new ones to a model's columns.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "data/place.hpp"
#include "kriga/data.hpp"

namespace kriga {

/// "line 12" for a row that came from a file, otherwise "row 10", counted from 0.
std::string row_name(const Inputs& x, Index row);

std::vector<std::string> names_of(const std::vector<Column>& columns);
/// The position of the column with this name, or the number of columns.
Index position_of(const std::vector<Column>& columns, std::string_view name);
/// Plain numbers named x0, x1, …
std::vector<Column> numbered_columns(Index count);

/// `x` with every column named. Throws `DataError` for no columns, a repeated name, NaN, infinity,
/// an unknown label or a latitude past a pole.
Inputs checked(Inputs x);
/// The same, but NaN may stand for a missing value.
Inputs checked_with_gaps(Inputs x);
/// Throws `DataError` for a column that is missing in every row.
void refuse_empty_columns(const Inputs& x);

/// The rows with a finite value that no input can take, such as a latitude of −999.
std::vector<Index> impossible_rows(const Inputs& x);

/// The positions that are true.
std::vector<Index> where(const Eigen::ArrayX<bool>& flags);
Inputs select_rows(const Inputs& x, const std::vector<Index>& rows);
Inputs select_columns(const Inputs& x, const std::vector<Index>& columns);

/// The columns that a model uses, and where they were in the table that it was given.
struct Schema {
  std::vector<Column> columns;
  bool named = false;                 ///< By the user, so that later points are matched by name.
  Index given_width = 0;              ///< More than the columns' count where some were set aside.
  std::vector<Index> positions;       ///< Of each column, in that table.
  std::vector<Column> optional = {};  ///< No inputs, but looked at where new points have them.
  std::vector<Index> optional_positions = {};

  /// `x` in these columns, checked. Labels not seen before follow the known ones.
  Inputs match(const Inputs& x) const;
  /// The same, but NaN may stand for a missing value.
  Inputs match_with_gaps(const Inputs& x) const;
  /// The same, with only the labels checked.
  Inputs select(const Inputs& x) const;
  /// `match_with_gaps`, and then the optional columns, with NaN for whatever `x` lacks of those.
  /// Infinity there stands for a value of another kind, such as a word among numbers.
  Inputs match_with_optional(const Inputs& x) const;
  /// With these optional columns among the others, in the order of the first table.
  Schema requiring(const std::vector<std::string>& names) const;
};

/// The schema that takes all of `x`.
Schema schema_of(const Inputs& x);

/// The date column, or else the only column of numbers, or −1.
Index find_time_column(const std::vector<Column>& columns);

/// Earth-centred coordinates in km, whose Euclidean distance is the chord.
std::array<double, 3> place_on_sphere(double latitude, double longitude);

}  // namespace kriga
