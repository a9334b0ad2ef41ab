#include "table/where.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "cell/time_survey.hpp"
#include "kriga/error.hpp"

namespace kriga::table {
namespace {

std::string_view unit_of(std::string_view cell) {
  return read_number(cell) ? "" : read_quantity(cell).value_or(Quantity()).unit;
}

/// The first instant after the year, quarter, month, week or day that starts here.
double end_of_span(std::string_view text, double start) {
  const auto has = [&](char c) { return text.find(c) < text.size(); };
  const int months = text.size() == 4 ? 12 : has('Q') ? 3 : text.size() <= 7 ? 1 : 0;
  if (has('W') || months == 0) return start + (has('W') ? 7 : 1);
  const CalendarTime first = calendar_time(start);
  const int next = 12 * first.year + first.month - 1 + months;
  const auto end = read_time(fmt::format("{:04}-{:02}", next / 12, next % 12 + 1));
  return end ? end->days[2] : INFINITY;
}

}  // namespace

Condition parse_condition(std::string_view text) {
  // Both a name and a value may hold a sign, as in clay<2um=5 and lead=<0.5.
  const std::size_t last = text.find('=') < text.size() ? text.find('=') : text.find_last_of("<>");
  if (last == 0 || last > text.size()) throw UsageError("write COL=VALUE, COL=A,B or 'COL<VALUE'");
  const bool is_pair = text[last] == '=' && std::string_view("<>!").find(text[last - 1]) < 3;
  const std::size_t first = is_pair ? last - 1 : last;
  const std::string value = composed(trimmed(text.substr(last + 1)));
  const char sign = text[first];
  Condition condition{.column = std::string(text.substr(0, first)),
                      .values = {value},
                      .below = sign == '<' || sign == '!',
                      .equal = text[last] == '=' && sign != '!',
                      .above = sign == '>' || sign == '!'};
  const auto items = split_list(value);
  if (!condition.is_ordered() && items && items->front() != value)
    condition.values.insert(condition.values.end(), items->begin(), items->end());
  return condition;
}

Match::Match(Condition condition, std::size_t column, Place place, bool as_text,
             std::optional<DateOrder> dates)
    : condition_(std::move(condition)),
      column_(column),
      place_(std::move(place)),
      as_text_(as_text),
      dates_(dates),
      found_(condition_.values.size()) {
  for (const std::string& value : condition_.values) {
    const auto time = read_time(value);
    const bool is_iso = time && !time->zoned && !std::isnan(time->days[2]) && value.size() >= 7 &&
                        format_time(time->days[2]).starts_with(value.substr(0, 10));
    kinds_.push_back(read_number(value) ? ColumnKind::number
                     : is_iso           ? ColumnKind::time
                                        : ColumnKind::label);
  }
}

bool Match::is_within(Index line, std::string_view cell, const std::string& span) const {
  const auto time = read_time(cell);
  if (!time || !time->dated) return false;
  if (time->offset && cell.find('-') == 4) return cell.starts_with(span);  // On its own clock.
  if (time->offset)
    refuse(place_, {line, std::string(cell)}, "has a zone; choose such rows with < and >");
  const std::string whole =
      span.find(':') < span.size() ? format_time(read_time(span)->days[2]) : "";
  std::array<bool, 2> met = {};  // By whether a reading is within.
  for (int order = 0; order < 3; ++order) {
    if (std::isnan(time->days.at(order)) || (dates_ && order != static_cast<int>(*dates_) &&
                                             !std::isnan(time->days.at(static_cast<int>(*dates_)))))
      continue;
    const std::string text = format_time(time->days.at(order));
    met.at(whole.empty() ? text.starts_with(span) : text == whole) = true;
  }
  if (met[0] && met[1]) {
    refuse(place_, {line, std::string(cell)},
           "meets --where in one order of day and month; say which with --dates");
  }
  return met[1];
}

bool Match::matches(Index line, std::string_view cell, std::size_t k) const {
  const std::string& value = condition_.values[k];
  if (as_text_) return composed(cell) == value;
  if (same_cell(cell, value)) return true;
  const bool is_year = kinds_[k] == ColumnKind::number && value.size() == 4;
  if ((kinds_[k] == ColumnKind::time || is_year) && is_within(line, cell, value)) return true;
  const auto quantity = kinds_[k] != ColumnKind::time ? read_quantity(cell) : std::nullopt;
  if (!quantity || !resembles_value(cell)) return false;
  if (kinds_[k] == ColumnKind::number) return same_cell(quantity->number, value);
  const auto wanted = read_quantity(value);
  return wanted && wanted->unit == quantity->unit && same_cell(quantity->number, wanted->number);
}

bool Match::holds(Index line, std::string_view cell) {
  const std::vector<std::string>& values = condition_.values;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!matches(line, cell, k)) continue;
    found_[k].offer(line, cell);
    if (found_[k].cell == cell) return condition_.equal;
    if (read_time(cell)) {
      has_several_times_ = true;
    } else if (unit_of(cell) != unit_of(found_[k].cell)) {
      refuse_mixture(place_, found_[k], {line, std::string(cell)},
                     fmt::format("their unit, and both meet --where (for categories, {})",
                                 place_.as_labels()));
    }
    return condition_.equal;
  }
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  for (const std::string& value : values) {
    if (!as_text_ && std::ranges::equal(cell, value, {}, lower, lower))
      refuse_twin(place_, {line, std::string(cell)}, value);
  }
  return !condition_.equal;
}

void Match::check(const Note& note) const {
  for (std::size_t k = found_.size() > 1 ? 1 : 0; k < found_.size(); ++k) {
    const std::string value = shown(condition_.values[k]);
    if (k > 0 && found_[0] && found_[k]) {
      refuse(
          place_, found_[0],
          fmt::format("is what --where gives, and so is {} if that is a list. Put the one value, "
                      "or each of the list, in double quotes",
                      value));
    }
    if (!found_[0] && !found_[k]) note(fmt::format("{} has no {}", place_.column, value));
  }
}

bool Match::fixes_column() const {
  return condition_.equal && !has_several_times_ && (found_.size() <= 2 || found_[0]);
}

double given_value(std::string_view text, const Column& column, const Options& options) {
  if (column.kind != ColumnKind::time) {
    // On a command line 1,500 is likelier a decimal comma than thousands, so neither is taken.
    const double number = read_number(text, DecimalMark::point);
    if (std::isnan(number) || text.find(',') < text.size())
      throw UsageError(shown(text) + " is not a number such as 0.25");
    return number;
  }
  auto time = read_time(text);
  if (!time) time = read_compact_time(text);
  if (!time)
    throw UsageError(shown(text) + " is not a date or time, such as 2024-01-31 or 2024-01");
  if (const auto conflict = spelling_conflict(options.known, column.name, spelling_of(*time)))
    throw UsageError(*conflict);
  const auto [a, b, c] = time->days;
  const double latest = std::fmax(a, std::fmax(b, c));
  const double day = options.dates ? time->days.at(static_cast<int>(*options.dates)) : latest;
  if (std::isnan(day) || (!options.dates && latest != std::fmin(a, std::fmin(b, c)))) {
    throw UsageError(shown(text) +
                     " does not settle the order of day and month; write it like 2024-01-31");
  }
  return day;
}

Bound bound_of(const Condition& condition, const Column& column, std::string_view unit,
               const Options& options) try {
  const std::string& text = condition.values.front();
  if (column.kind != ColumnKind::time) {
    const auto quantity = read_quantity(text);
    const double value =
        given_value(quantity && quantity->unit == unit ? quantity->number : text, column, options);
    return {value, value};
  }
  const double start =
      given_value(text.size() == 4 && read_number(text) ? text + "-01" : text, column, options);
  const bool is_instant = text.find(':') < text.size() || has_fraction(start);
  return {start, is_instant ? start : std::nextafter(end_of_span(text, start), start)};
} catch (const UsageError& error) {
  throw UsageError(fmt::format("--where {}: {}", column.name, error.what()));
}

}  // namespace kriga::table
