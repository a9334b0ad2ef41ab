#include "table/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 2> mark_names = {"point", "comma"};

}  // namespace

void Survey::add(Index line, std::string_view cell) {
  if (const auto number = read_number(cell)) {
    add_number(line, cell, *number);
  } else if (const auto time = read_time(cell)) {
    ++times_;
    written_times_.add(line, cell, *time);
    not_number_.offer(line, cell);
  } else if (!is_placeholder(cell)) {
    add_word(cell);
    not_number_.offer(line, cell);
    not_time_.offer(line, cell);
  }
}

void Survey::add_number(Index line, std::string_view cell, const std::array<double, 2>& number) {
  ++numbers_;
  marks_.add(line, cell, number);
  sum_ = {sum_[0] + number[0], sum_[1] + number[1]};
  const double value = std::isnan(number[0]) ? number[1] : number[0];
  if (value != std::trunc(value)) ++fractions_;
  double& largest = number[0] == number[1] ? largest_whole_ : largest_marked_;
  largest = std::max(largest, std::abs(value));
  if (number[0] == number[1] && cell.size() > 2 && cell[0] == '0') padded_.offer(line, cell);

  const auto time = read_compact_time(cell);
  if (!time) return not_time_.offer(line, cell);
  ++compact_dates_;
  written_times_.add(line, cell, *time);
  if (cell.size() < 8) compact_month_.offer(line, cell);
  // 10.2024 and 11.2024 may be weights, and 202401 and 202402 serial numbers.
  const bool spans_years = !compact_month_.cell.starts_with(cell.substr(0, 4));
  compact_proven_ = compact_proven_ || cell.size() >= 8 ||
                    (cell[2] == '.' ? cell[0] == '0' : spans_years && compact_dates_ >= 6);
}

void Survey::add_word(std::string_view cell) {
  ++(resembles_value(cell) ? near_values_ : is_non_detect(cell) ? non_detects_ : words_);
  const std::string_view suffix = glued_suffix(cell);
  if (suffix_.empty()) suffix_ = suffix;
  if (!suffix.empty() && suffix == suffix_) ++suffixed_;
}

ColumnKind Survey::kind(bool named_for_dates) const {
  // Labels may be whole numbers, but a fair share of fractions or dates means measurements, however
  // many of the other cells say "below detection".
  const Index words = has_glued_unit() ? 0 : words_ + (numbers_ + times_ > 0 ? 0 : non_detects_);
  const bool measured = words <= filled() / 2 || 10 * (fractions_ + times_) >= filled();
  if (!measured) return ColumnKind::label;
  const Index dates = times_ + compact_dates_;
  // Any other numbers are then errors.
  const bool compact =
      named_for_dates ? 2 * dates > numbers_ : compact_proven_ && 10 * dates >= 9 * numbers_;
  const bool dated = times_ > 0 ? 2 * dates >= times_ + numbers_ : compact;
  return dated ? ColumnKind::time : ColumnKind::number;
}

std::optional<DecimalMark> Survey::proven_mark() const {
  const auto& [no_point, no_comma] = marks_.ruled_out;
  if (kind() != ColumnKind::number || bool(no_point) == bool(no_comma)) return {};
  return no_point ? DecimalMark::comma : DecimalMark::point;
}

void Survey::check_cells(const std::string& place, ColumnKind wanted) const {
  if (wanted == ColumnKind::time && not_time_) refuse_stray(place, not_time_, "date or time");
  if (wanted == ColumnKind::time || wanted == ColumnKind::label) return;
  if (kind() == ColumnKind::label && numbers_ == 0) {
    refuse(place, not_number_, "is not a number, nor is any cell of its column");
  }
  if (near_values_ + (has_glued_unit() ? 2 * words_ : 0) > numbers_ + words_) {
    refuse(place, not_number_,
           "is no plain number or date, nor are most cells of its column. Take out any unit or "
           "mark, or give --labels with the column's name if they are categories");
  }
  if (not_number_) refuse_stray(place, not_number_, "number");
}

DecimalMark Survey::decimal_mark(const std::string& place, const Options& options,
                                 std::optional<DecimalMark> usual) const {
  const auto& [no_point, no_comma] = marks_.ruled_out;
  if (no_point && no_comma) refuse_mixture(place, no_point, no_comma, "their decimal mark");
  if (no_point || no_comma) return no_point ? DecimalMark::comma : DecimalMark::point;

  const Witness& open = open_mark();
  if (!open || options.decimal) return options.decimal.value_or(DecimalMark::point);
  if (!usual) {
    refuse(place, open,
           "may hold a decimal mark or a thousands mark. Say which marks decimals, with "
           "--decimal point or --decimal comma");
  }
  if ((*usual == DecimalMark::comma) != has_open_comma()) {
    options.note(fmt::format("{}: {} is read as thousands, since other columns have a decimal {}",
                             place, shown(open.cell),
                             mark_names.at(static_cast<std::size_t>(*usual))));
  }
  return *usual;
}

}  // namespace kriga::table
