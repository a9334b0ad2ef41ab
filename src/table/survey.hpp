#pragma once

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kriga/data.hpp"
#include "table/options.hpp"

namespace kriga::table {

/// A cell that a message can point at. It keeps the first that it is offered.
struct Witness {
  Index line = 0;
  std::string cell;

  explicit operator bool() const { return line > 0; }
  void offer(Index at, std::string_view text) {
    if (line == 0) *this = {at, std::string(text)};
  }
};

/// Which ways to read a column, of its decimal marks or its orders of day and month, are left.
struct Readings {
  std::array<Witness, 3> ruled_out;
  /// By the reading that is left out: a cell on which the other two differ.
  std::array<Witness, 3> differing;

  /// `values` has NaN for a reading that does not fit.
  void add(Index line, std::string_view cell, std::span<const double> values);
};

/// All that the cells of one column say about how to read it.
class Survey {
 public:
  void add(Index line, std::string_view cell);

  /// The cells that hold something.
  Index filled() const { return numbers_ + times_ + near_values_ + words_; }
  ColumnKind kind() const;
  /// The decimal mark that some cell proves, if there is just one.
  std::optional<DecimalMark> proven_mark() const;
  /// Whether the first cell that reads two ways is like 1,234 rather than like 1.234.
  bool has_open_comma() const { return marks_.differing[2].cell.find(',') != std::string::npos; }

  /// These throw a `DataError` that starts with `place` unless every cell can be read in one way.
  /// `usual` is the mark to assume where the column itself leaves both open.
  DecimalMark decimal_mark(const std::string& place, const Options& options,
                           std::optional<DecimalMark> usual) const;
  DateOrder date_order(const std::string& place, const Options& options) const;

 private:
  void add_time(Index line, std::string_view cell, const WrittenTime& time);

  Index numbers_ = 0;
  Index fractions_ = 0;      ///< Numbers that are not whole.
  Index compact_dates_ = 0;  ///< Numbers such as 20240131.
  Index times_ = 0;
  Index near_values_ = 0;
  Index words_ = 0;
  Witness not_number_;
  Witness not_time_;
  Readings marks_;
  Readings orders_;
  Witness zoned_;
  Witness unzoned_;
  Witness short_year_;
  std::array<double, 3> earliest_short_ = {infinity, infinity, infinity};
  std::array<double, 3> latest_short_ = {-infinity, -infinity, -infinity};

  static constexpr double infinity = std::numeric_limits<double>::infinity();
};

}  // namespace kriga::table
