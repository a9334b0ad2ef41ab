#pragma once

#include <string_view>
#include <vector>

#include "cell/options.hpp"
#include "cell/readings.hpp"
#include "kriga/data.hpp"

namespace kriga::table {

/// COL=A,B and COL!=A,B; or COL<V, COL<=V, COL>V and COL>=V.
Condition parse_condition(std::string_view text);

/// Applies a condition with = or != to the cells of a column. A number matches a cell with a unit
/// too, and a time such as 2024-01 every time within it.
class Match {
 public:
  Match(Condition condition, std::size_t column, Place place, bool as_text,
        std::optional<DateOrder> dates);

  std::size_t column() const { return column_; }
  /// Throws a `DataError` at a cell that fails to match only for the case of a letter.
  bool holds(Index line, std::string_view cell);
  /// After the last row: throws a `DataError` if the text was met both whole and as a list, and
  /// notes an item that was never met.
  void check(const Note& note) const;
  /// Whether it leaves the column with just one value.
  bool fixes_column() const;

 private:
  bool matches(Index line, std::string_view cell, std::size_t k) const;
  bool is_within(Index line, std::string_view cell, const std::string& span) const;

  Condition condition_;
  std::size_t column_;
  Place place_;
  bool as_text_;
  std::optional<DateOrder> dates_;
  std::vector<ColumnKind> kinds_;  ///< By value.
  std::vector<Witness> found_;
  bool has_several_times_ = false;
};

/// A number, or for a column of times a time, as a user gives one in an option. If it is none, or
/// can mean two things, it throws a `UsageError`.
double given_value(std::string_view text, const Column& column, const Options& options);

/// What a comparison takes as equal: a number, which may carry the column's unit, or all of a time
/// such as 2024-01.
struct Bound {
  double first;
  double last;
};
Bound bound_of(const Condition& condition, const Column& column, std::string_view unit,
               const Options& options);

}  // namespace kriga::table
