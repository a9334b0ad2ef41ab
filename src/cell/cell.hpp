#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "cell/options.hpp"

namespace kriga::table {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// A digit, a minus or a point, in one test: the sign of data is beyond a processor's guessing.
inline bool starts_number(char c) { return c >= '-' && c <= '9'; }

inline bool has_fraction(double value) {
  // Without SSE 4, rounding a double is a call.
  return std::abs(value) < 0x1p53 && value != static_cast<double>(static_cast<std::int64_t>(value));
}

/// Empty, NA in its usual spellings, or a spreadsheet's error such as #DIV/0!.
bool is_missing(std::string_view cell);

/// The same text, however its accents are encoded, or the same number.
bool same_cell(std::string_view cell, const std::string& wanted);

/// Missing in one of the usual ways, or in one that the user named.
bool is_absent(std::string_view cell, const Options& options);

/// The cells by which a target says that its run failed.
std::vector<std::string> failure_words();

/// A laboratory's word for a measurement with no number, such as "ND" or "BDL".
bool is_non_detect(std::string_view cell);

/// Such a word that means "below the limit of detection", as "TBD" does not.
bool is_below_detection(std::string_view cell);

struct Limit {
  bool at_most;  ///< Otherwise the value is at least the number.
  bool strict;   ///< It is not the number itself.
  std::string_view number;
};

/// A sign and a number or a quantity, as in "<0.5", "<= 0,5" and "≥100 mg".
std::optional<Limit> read_limit(std::string_view cell);

/// 1 or 0, or a word such as "yes", "FALSE" or "absent".
std::optional<bool> read_flag(std::string_view cell);

struct Quantity {
  std::string number;
  std::string_view unit;
};

/// A number with a unit or a mark, as in "2.4 ms", "10mg", "10%", "-$5" and "USD 5".
std::optional<Quantity> read_quantity(std::string_view cell);

/// A mark such as "-" or "none", which is no value among numbers but may be a label among labels.
bool is_placeholder(std::string_view cell);

/// What a cell that is no number or time counts as among them: NaN if it is a placeholder, and
/// otherwise infinity, which differs from every value.
double unreadable(std::string_view cell);

/// The finite number that a cell is under this decimal mark, or NaN. Digits may be grouped in
/// threes by the other mark, a blank or an apostrophe.
double read_number(std::string_view cell, DecimalMark mark);

/// `read_number` under each mark. It is small enough to travel in registers.
struct Number {
  double point = std::numeric_limits<double>::quiet_NaN();
  double comma = std::numeric_limits<double>::quiet_NaN();

  explicit operator bool() const { return !std::isnan(point) || !std::isnan(comma); }
  /// By `DecimalMark`.
  std::array<double, 2> both() const { return {point, comma}; }
};
Number read_number(std::string_view cell);

/// A number or a time.
bool is_value(std::string_view cell);

/// Text that was meant as a value, such as "1.5 m", "<0.1", "(3)" or "2024-02-30". Unless they
/// share a unit, a column of these is refused, since as labels they would lose their order without
/// a word.
bool resembles_value(std::string_view cell);

/// A month or a quarter and a number that may be its day or its year: "Jan 24".
bool is_partial_date(std::string_view cell);

/// Whether the text is written with an apostrophe in front: a spreadsheet would run it as a
/// formula, or it would be taken for such text with its apostrophe.
bool needs_guard(std::string_view text);

/// The text that a cell stands for, without that apostrophe.
std::string_view unguarded(std::string_view cell);

}  // namespace kriga::table
