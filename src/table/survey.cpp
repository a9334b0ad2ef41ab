#include "table/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 2> mark_names = {"point", "comma"};
constexpr std::array<std::string_view, 3> order_names = {"dmy", "mdy", "ymd"};

[[noreturn]] void refuse(const std::string& place, const Witness& witness, std::string_view why) {
  throw DataError(fmt::format("{}, line {}: {} {}", place, witness.line, shown(witness.cell), why));
}

[[noreturn]] void refuse_stray(const std::string& place, const Witness& witness,
                               std::string_view kind) {
  refuse(place, witness,
         fmt::format("is not a {}. Correct it, or give --missing {} if it means no value, or "
                     "--labels with the column's name if its cells are categories",
                     kind, shown(witness.cell)));
}

[[noreturn]] void refuse_mixture(const std::string& place, const Witness& a, const Witness& b,
                                 std::string_view what) {
  const Witness& earlier = a.line < b.line ? a : b;
  refuse(place, a.line < b.line ? b : a,
         fmt::format("and {} on line {} differ in {}. Write them alike", shown(earlier.cell),
                     earlier.line, what));
}

}  // namespace

void Readings::add(Index line, std::string_view cell, std::span<const double> values) {
  for (std::size_t a = 0; a < values.size(); ++a) {
    if (std::isnan(values[a])) ruled_out.at(a).offer(line, cell);
    for (std::size_t b = 0; b < a; ++b) {
      if (std::islessgreater(values[a], values[b])) differing.at(3 - a - b).offer(line, cell);
    }
  }
}

void Survey::add(Index line, std::string_view cell) {
  if (const auto number = read_number(cell)) {
    ++numbers_;
    marks_.add(line, cell, *number);
    const double value = std::isnan((*number)[0]) ? (*number)[1] : (*number)[0];
    if (value != std::trunc(value)) ++fractions_;
    if (cell.size() == 8 && value > 1700'0000 && value < 2200'0000 && read_time(cell)) {
      ++compact_dates_;
    } else {
      not_time_.offer(line, cell);
    }
  } else if (const auto time = read_time(cell)) {
    add_time(line, cell, *time);
    not_number_.offer(line, cell);
  } else if (!is_placeholder(cell)) {
    ++(resembles_value(cell) ? near_values_ : words_);
    not_number_.offer(line, cell);
    not_time_.offer(line, cell);
  }
}

void Survey::add_time(Index line, std::string_view cell, const WrittenTime& time) {
  ++times_;
  orders_.add(line, cell, time.days);
  (time.zoned ? zoned_ : unzoned_).offer(line, cell);
  if (!time.short_year) return;
  short_year_.offer(line, cell);
  for (std::size_t order = 0; order < time.days.size(); ++order) {
    earliest_short_.at(order) = std::fmin(earliest_short_.at(order), time.days.at(order));
    latest_short_.at(order) = std::fmax(latest_short_.at(order), time.days.at(order));
  }
}

ColumnKind Survey::kind() const {
  // Labels may be whole numbers, but a fair share of fractions or dates means measurements, however
  // many of the other cells say "below detection".
  const bool measured = words_ <= filled() / 2 || 10 * (fractions_ + times_) >= filled();
  if (!measured) return ColumnKind::label;
  const Index dates = times_ + compact_dates_;
  const bool dated = times_ > 0 ? 2 * dates >= times_ + numbers_ : dates > 0 && dates == numbers_;
  return dated ? ColumnKind::time : ColumnKind::number;
}

std::optional<DecimalMark> Survey::proven_mark() const {
  const auto& [no_point, no_comma, unused] = marks_.ruled_out;
  if (kind() != ColumnKind::number || bool(no_point) == bool(no_comma)) return {};
  return no_point ? DecimalMark::comma : DecimalMark::point;
}

DecimalMark Survey::decimal_mark(const std::string& place, const Options& options,
                                 std::optional<DecimalMark> usual) const {
  if (near_values_ > numbers_ + words_) {
    refuse(place, not_number_,
           "is no plain number or date, nor are most cells of its column. Take out any unit or "
           "mark, or give --labels with the column's name if they are categories");
  }
  if (not_number_) refuse_stray(place, not_number_, "number");
  const auto& [no_point, no_comma, unused] = marks_.ruled_out;
  if (no_point && no_comma) refuse_mixture(place, no_point, no_comma, "their decimal mark");
  if (no_point || no_comma) return no_point ? DecimalMark::comma : DecimalMark::point;

  const Witness& open = marks_.differing[2];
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

DateOrder Survey::date_order(const std::string& place, const Options& options) const {
  if (not_time_) refuse_stray(place, not_time_, "date or time");
  if (zoned_ && unzoned_) refuse_mixture(place, zoned_, unzoned_, "having a time zone");

  const auto& ruled_out = orders_.ruled_out;
  std::vector<std::size_t> left;
  for (std::size_t order = 0; order < ruled_out.size(); ++order) {
    const bool allowed = !options.dates || order == static_cast<std::size_t>(*options.dates);
    if (allowed && !ruled_out.at(order)) left.push_back(order);
  }
  if (left.empty() && options.dates) {
    const auto order = static_cast<std::size_t>(*options.dates);
    refuse(place, ruled_out.at(order),
           fmt::format("does not fit --dates {}", order_names.at(order)));
  }
  if (left.empty()) refuse_mixture(place, ruled_out[0], ruled_out[1], "the order of day and month");
  const std::size_t order = left.front();
  for (const std::size_t other : std::span(left).subspan(1)) {
    if (const Witness& open = orders_.differing.at(3 - order - other)) {
      refuse(place, open,
             fmt::format("can be read in more than one order of day, month and year. Say which, "
                         "with --dates {} or --dates {}",
                         order_names.at(order), order_names.at(other)));
    }
  }

  if (short_year_) {
    // A record that runs through 1968 and 1969 would be torn to the two ends of the century.
    constexpr double widest_days = 80 * 365.25;
    if (latest_short_.at(order) - earliest_short_.at(order) > widest_days) {
      refuse(place, short_year_, "leaves the century open. Write the years with four digits");
    }
    options.note(place + ": years of two digits are read as 1969 to 2068");
  }
  return static_cast<DateOrder>(order);
}

}  // namespace kriga::table
