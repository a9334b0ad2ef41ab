#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "cell/time_survey.hpp"
#include "kriga/data.hpp"

namespace kriga::table {

/// The value of a cell that is not missing; NaN if it is not of its column's kind.
using CellReader = std::function<double(std::string_view cell)>;

/// All that the cells of one column say about what it is and how to read it. The command's tables
/// and the Python package's text both come through here.
class Survey {
 public:
  /// `number` is the cell's `read_number`. Returns its value if a lone mark is a decimal one and
  /// days come first; for a word, its position in `words()`; or NaN.
  double add(Index line, std::string_view cell, Number number) {
    ++cells_;
    // Most cells only bear out their column's decimal mark. One of 7 bytes may be like 01.2024.
    const auto [value, other] =
        settled_ == DecimalMark::comma ? Number{number.comma, number.point} : number;
    if (!settled_ || std::isnan(value) || !std::isnan(other) || cell.size() == 7)
      return add_news(line, cell, number);
    ++numbers_;
    fractions_ += has_fraction(value) ? 1 : 0;
    return value;
  }

  /// An empty survey for some of the same cells, which keeps what all of them proved.
  Survey for_part() const;

  /// The cells that hold something.
  Index filled() const { return numbers_ + times_ + near_values_ + non_detects_ + words_; }
  /// The column's folded name may speak for reading 202401 as a month.
  ColumnKind kind(std::string_view key = {}) const;
  /// The one that most cells carry; or empty.
  std::string unit() const { return has_unit() ? composed(unit_) : ""; }
  /// In the order in which they came; nothing unless every cell is one of them.
  std::optional<std::vector<std::string_view>> words() const;
  /// Whether `add` may yet have given all cells their values.
  bool is_worth_keeping() const { return coded_ == cells_ || !has_only_words(); }
  bool has_fractions() const { return fractions_ > 0; }
  /// Whether some number is like 007.
  bool has_padded_numbers() const { return bool(padded_); }
  const Witness& not_time() const { return not_time_; }
  const TimeSurvey& times() const { return is_terse() ? terse_times_ : written_times_; }
  /// The decimal mark that some cell proves, if there is just one.
  std::optional<DecimalMark> proven_mark() const;
  /// Whether the first cell that reads two ways is like 1,234 rather than like 1.234.
  bool has_open_comma() const { return open_mark().cell.find(',') != std::string::npos; }
  /// The least and the largest size, in a column of whole numbers.
  std::array<double, 2> whole_range() const { return {least_whole_, largest_whole_}; }
  /// Whether whole numbers dwarf the others unless those have thousands marks: 1.234, 987, 2.345.
  bool looks_grouped() const { return largest_whole_ > 2 * largest_marked_; }

  /// Whether the cells are labels, and none is a number or a limit.
  bool has_only_words() const {
    return kind() == ColumnKind::label && numbers_ == 0 && !bare_.limit;
  }
  /// Whether some cell is like <0.5, >100 or ND.
  bool has_limits() const { return strays().limit || below_detection_; }

  /// Throws a `DataError` unless each cell is a number or a limit. ND needs a floor to be one.
  void check_measurements(const Place& place, bool has_floor) const;
  /// Throws a `DataError` if some cell is not of this kind.
  void check_cells(const Place& place, ColumnKind wanted) const;
  struct Reading {
    CellReader read;
    bool as_added;  ///< It gives every cell the value that `add` returned.
  };
  /// These throw a `DataError` unless the cells can be read in just one way, and note what they
  /// assume. `usual` is the mark to take where the column itself leaves both open.
  Reading number_reader(const Place& place, const Options& options,
                        std::optional<DecimalMark> usual) const;
  Reading time_reader(const Place& place, const Options& options) const;

 private:
  /// The first cells that are not what the column needs.
  struct Strays {
    Witness not_number;
    Witness limit;
    Witness not_measurement;  ///< No number, no limit, and not below detection.
  };

  double add_news(Index line, std::string_view cell, Number number);
  double add_marks(Index line, std::string_view cell, Number number);
  void add_number(Index line, std::string_view cell, Number number);
  double add_text(Index line, std::string_view cell);
  [[noreturn]] void refuse_number(const Place& place, const Witness& stray) const;
  DecimalMark decimal_mark(const Place& place, const Options& options,
                           std::optional<DecimalMark> usual) const;
  const Witness& open_mark() const { return marks_.differing[1][0]; }
  bool has_unit() const { return 2 * quantities_ > filled() - non_detects_; }
  const Strays& strays() const { return has_unit() ? with_unit_ : bare_; }
  /// Whether every number is a date such as 240131, and only so.
  bool is_terse() const {
    return times_ == 0 && terse_dates_ == numbers_ && compact_dates_ < numbers_;
  }

  Index cells_ = 0;
  Index numbers_ = 0;
  Index fractions_ = 0;      ///< Numbers that are not whole.
  Index compact_dates_ = 0;  ///< Numbers such as 20240131.
  Index terse_dates_ = 0;
  Index times_ = 0;
  Index near_values_ = 0;
  Index partial_dates_ = 0;  ///< Among the near values.
  Index non_detects_ = 0;
  Index words_ = 0;
  Index quantities_ = 0;  ///< Among the last three: those in `unit_`, limits too.
  Index suffixed_ = 0;    ///< Of those, the ones that count as words, as 10mg does.
  std::string unit_;
  Witness quantity_;
  ByText<Index> positions_;  ///< Of the words, which need examining only once.
  Index coded_ = 0;          ///< The cells that are among those.
  double least_whole_ = INFINITY;
  double largest_whole_ = 0;
  double largest_marked_ = 0;
  Witness compact_month_;  ///< Such as 202401, which may be a number.
  Witness terse_date_;
  bool compact_proven_ = false;  ///< Some such number is unlikely to be anything but a date.
  Witness padded_;               ///< Such as 007, which may be a code.
  Strays bare_;                  ///< If the column has no unit.
  Strays with_unit_;
  Witness not_time_;
  Witness below_detection_;
  Readings<2> marks_;
  std::optional<DecimalMark> settled_;      ///< By a number that is no date.
  std::array<bool, 2> has_thousands_ = {};  ///< By `DecimalMark`: it changes what `add` returned.
  TimeSurvey written_times_;
  TimeSurvey terse_times_;
};

/// Throws a `DataError` if a latitude or a longitude would lose the sign that a unit such as W
/// stands for.
void check_compass(const Place& place, const Column& column, std::string_view unit);

/// Throws a `DataError` unless a column in the unit `own` suits a model whose own was in `known`.
/// Either may be empty. Bare numbers are taken to be in the model's unit.
void check_same_unit(const Place& place, std::string_view own, std::string_view known,
                     const Note& note);

/// Gives positions in `labels`, which gains those that it lacks. A model may hold a label as it was
/// typed, such as "a ": a cell is that one if it reads the same, and no other is its very text.
CellReader label_reader(std::vector<std::string>& labels);

}  // namespace kriga::table
