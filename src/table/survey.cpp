#include "table/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 2> mark_names = {"point", "comma"};
constexpr auto date_names = std::to_array<std::string_view>(
    {"month", "date", "day", "time", "period", "yymmdd", "yyyymm", "yearmonth", "year month",
     "monat", "datum", "mois", "mes", "fecha"});

}  // namespace

double Survey::add(Index line, std::string_view cell, const Number& number) {
  if (number) {
    add_number(line, cell, *number);
    const auto [point, comma] = *number;
    if (std::isnan(point) || std::isnan(comma) || point == comma)
      return std::isnan(point) ? comma : point;
    const bool has_comma = std::abs(comma) < std::abs(point);
    has_thousands_.at(has_comma ? 0 : 1) = true;
    return has_comma ? comma : point;
  }
  if (plain_words_.contains(std::string(cell))) {
    ++words_;
  } else if (const auto time = read_time(cell)) {
    ++times_;
    not_number_.offer(line, cell);
    not_measurement_.offer(line, cell);
    written_times_.add(line, cell, *time);
    return time->days[0];
  } else if (!is_placeholder(cell)) {
    add_word(cell);
    add_measurement(line, cell);
    not_number_.offer(line, cell);
    not_time_.offer(line, cell);
  }
  return std::numeric_limits<double>::quiet_NaN();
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

  if (const auto terse = terse_dates_ + 1 == numbers_ ? read_terse_time(cell) : std::nullopt) {
    ++terse_dates_;
    terse_times_.add(line, cell, *terse);
    terse_date_.offer(line, cell);
  }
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

void Survey::add_measurement(Index line, std::string_view cell) {
  const auto limit = read_limit(cell);
  if (const auto number = limit ? read_number(limit->number) : std::nullopt) {
    marks_.add(line, cell, *number);
    limit_.offer(line, cell);
  } else {
    (is_below_detection(cell) ? below_detection_ : not_measurement_).offer(line, cell);
  }
}

void Survey::add_word(std::string_view cell) {
  const bool partial = is_partial_date(cell);
  if (partial) ++partial_dates_;
  Index& count = partial || resembles_value(cell) ? near_values_
                 : is_non_detect(cell)            ? non_detects_
                                                  : words_;
  ++count;
  const std::string_view suffix = glued_suffix(cell);
  if (suffix_.empty()) suffix_ = suffix;
  if (!suffix.empty() && suffix == suffix_) ++suffixed_;
  constexpr std::size_t most_kept = 10'000;
  if (&count == &words_ && suffix.empty() && plain_words_.size() < most_kept)
    plain_words_.emplace(cell);
}

ColumnKind Survey::kind(std::string_view key) const {
  // Labels may be whole numbers, but a fair share of fractions or dates means measurements, however
  // many of the other cells say "below detection".
  const Index words = has_glued_unit() ? 0 : words_ + (numbers_ + times_ > 0 ? 0 : non_detects_);
  const bool measured =
      words <= filled() / 2 || 10 * (fractions_ + times_ + partial_dates_) >= filled();
  if (!measured) return ColumnKind::label;
  const Index dates = times_ + compact_dates_;
  // Any other numbers are then errors.
  const bool compact = starts_with_word(key, date_names)
                           ? is_terse() || 2 * dates > numbers_
                           : compact_proven_ && 10 * dates >= 9 * numbers_;
  const bool dated = times_ > 0 ? 2 * dates >= times_ + numbers_ : compact;
  return dated ? ColumnKind::time : ColumnKind::number;
}

std::optional<DecimalMark> Survey::proven_mark() const {
  const auto& [no_point, no_comma] = marks_.ruled_out;
  if (kind() != ColumnKind::number || bool(no_point) == bool(no_comma)) return {};
  return no_point ? DecimalMark::comma : DecimalMark::point;
}

void Survey::check_cells(const Place& place, ColumnKind wanted) const {
  const Witness& stray = is_terse() ? not_number_ : not_time_;
  if (wanted == ColumnKind::time && stray) refuse_stray(place, stray, "date or time");
  if (wanted == ColumnKind::time || wanted == ColumnKind::label) return;
  if (kind() == ColumnKind::label && numbers_ == 0) {
    refuse(place, not_number_, "is not a number, nor is any cell of its column");
  }
  if ((partial_dates_ > 0 && numbers_ == 0) ||
      near_values_ + (has_glued_unit() ? 2 * words_ : 0) > numbers_ + words_) {
    refuse(place, not_number_,
           fmt::format(
               "is no plain number or date, nor are most cells of its column. Take out any unit or "
               "mark, write dates like 2024-01-31, or {} if they are categories",
               place.as_labels()));
  }
  if (not_number_) refuse_stray(place, not_number_, "number");
}

void Survey::check_measurements(const Place& place, bool has_floor) const {
  if (not_measurement_) {
    if (!has_limits()) check_cells(place, ColumnKind::number);
    refuse_stray(place, not_measurement_, "number");
  }
  if (!below_detection_ || has_floor) return;
  refuse(place, below_detection_,
         fmt::format("states no limit. Write it like <0.5, or {} if it means no value",
                     place.in_file ? "give the limit with --floor, or --missing " +
                                         shown(below_detection_.cell)
                                   : "drop its row"));
}

DecimalMark Survey::decimal_mark(const Place& place, const Options& options,
                                 std::optional<DecimalMark> usual) const {
  const auto& [no_point, no_comma] = marks_.ruled_out;
  if (no_point && no_comma) refuse_mixture(place, no_point, no_comma, "their decimal mark");
  if (no_point || no_comma) return no_point ? DecimalMark::comma : DecimalMark::point;

  const Witness& open = open_mark();
  if (!open || options.decimal) return options.decimal.value_or(DecimalMark::point);
  if (!usual) {
    refuse(place, open,
           fmt::format("may hold a decimal mark or a thousands mark. {}",
                       place.in_file
                           ? "Say which marks decimals, with --decimal point or --decimal comma"
                           : "Convert the column to numbers"));
  }
  if ((*usual == DecimalMark::comma) != has_open_comma()) {
    options.note(fmt::format("{}: {} is read as thousands, since other columns have a decimal {}",
                             place.column, shown(open.cell),
                             mark_names.at(static_cast<std::size_t>(*usual))));
  }
  return *usual;
}

Survey::Reading Survey::number_reader(const Place& place, const Options& options,
                                      std::optional<DecimalMark> usual) const {
  const DecimalMark mark = decimal_mark(place, options, usual);
  constexpr Index past_chance = 12;
  if (is_terse() && numbers_ >= past_chance) {
    options.note(place.cell(terse_date_) +
                 " is read as a number; if it is a date, name its column 'date'");
  } else if (padded_) {
    options.note(fmt::format("{} is read as a number; for codes, {}", place.cell(padded_),
                             place.as_labels()));
  }
  const auto read = [mark](std::string_view cell) {
    const double value = read_number(cell, mark);
    return std::isnan(value) ? unreadable(cell) : value;
  };
  return {read, !not_number_ && !has_thousands_.at(static_cast<std::size_t>(mark))};
}

Survey::Reading Survey::time_reader(const Place& place, const Options& options) const {
  const auto order = static_cast<std::size_t>(times().date_order(place, options));
  const auto read_digits = is_terse() ? read_terse_time : read_compact_time;
  const auto read = [order, read_digits](std::string_view cell) {
    auto time = read_time(cell);
    if (!time) time = read_digits(cell);
    return time ? time->days.at(order) : unreadable(cell);
  };
  if (is_terse()) {
    options.note(fmt::format("{} is read as {}", place.cell(terse_date_),
                             format_time(read(terse_date_.cell))));
  } else if (compact_month_) {
    options.note(place.cell(compact_month_) + " is read as a year and a month");
  }
  return {read, numbers_ == 0 && !not_time_ && order == 0};
}

CellReader label_reader(std::vector<std::string>& labels) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    positions[labels[k]] = k;
    positions.emplace(composed(unguarded(trimmed(labels[k]))), k);
  }
  return [&labels, positions = std::move(positions)](std::string_view cell) mutable {
    const auto exact = positions.find(std::string(cell));
    if (exact != positions.end()) return static_cast<double>(exact->second);
    const auto [entry, added] = positions.try_emplace(composed(cell), labels.size());
    if (added) labels.push_back(entry->first);
    return static_cast<double>(entry->second);
  };
}

}  // namespace kriga::table
