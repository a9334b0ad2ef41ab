#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "kriga/data.hpp"
#include "table/time_survey.hpp"

namespace kriga::table {

/// All that the cells of one column say about how to read it.
class Survey {
 public:
  void add(Index line, std::string_view cell);

  /// The cells that hold something.
  Index filled() const { return numbers_ + times_ + near_values_ + non_detects_ + words_; }
  /// `named_for_dates` says that the column's name speaks for reading 202401 as a month.
  ColumnKind kind(bool named_for_dates = false) const;
  /// Of the numbers, by `DecimalMark`.
  std::array<double, 2> sum() const { return sum_; }
  const TimeSurvey& times() const { return written_times_; }
  /// The decimal mark that some cell proves, if there is just one.
  std::optional<DecimalMark> proven_mark() const;
  /// Whether the first cell that reads two ways is like 1,234 rather than like 1.234.
  bool has_open_comma() const { return open_mark().cell.find(',') != std::string::npos; }
  /// Whether whole numbers dwarf the others unless those have thousands marks: 1.234, 987, 2.345.
  bool looks_grouped() const { return largest_whole_ > 2 * largest_marked_; }
  /// A month such as 202401, which may be a number.
  const Witness& compact_month() const { return compact_month_; }
  /// A number such as 007, which may be a code.
  const Witness& padded() const { return padded_; }

  /// Throws a `DataError` that starts with `place` if some cell is not of this kind.
  void check_cells(const std::string& place, ColumnKind wanted) const;
  /// Throws likewise unless the numbers can be read in just one way.
  /// `usual` is the mark to assume where the column itself leaves both open.
  DecimalMark decimal_mark(const std::string& place, const Options& options,
                           std::optional<DecimalMark> usual) const;

 private:
  void add_number(Index line, std::string_view cell, const std::array<double, 2>& number);
  void add_word(std::string_view cell);
  const Witness& open_mark() const { return marks_.differing[1][0]; }
  /// Whether the words are all a number and one unit, as 10mg and 20mg are.
  bool has_glued_unit() const { return words_ > 1 && suffixed_ == words_; }

  Index numbers_ = 0;
  Index fractions_ = 0;      ///< Numbers that are not whole.
  Index compact_dates_ = 0;  ///< Numbers such as 20240131.
  Index times_ = 0;
  Index near_values_ = 0;
  Index non_detects_ = 0;
  Index words_ = 0;
  Index suffixed_ = 0;  ///< Words that are digits and then `suffix_`.
  std::string suffix_;
  std::array<double, 2> sum_ = {};
  double largest_whole_ = 0;
  double largest_marked_ = 0;
  Witness compact_month_;
  bool compact_proven_ = false;  ///< Some such number is unlikely to be anything but a date.
  Witness padded_;
  Witness not_number_;
  Witness not_time_;
  Readings<2> marks_;
  TimeSurvey written_times_;
};

}  // namespace kriga::table
