#include "cell/time_survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "cell/time_pattern.hpp"

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 3> order_names = {"dmy", "mdy", "ymd"};

}  // namespace

void TimeSurvey::add(Index line, std::string_view cell, const WrittenTime& time) {
  orders_.add(line, cell, time.days);
  if (cells_++ == next_example_) {
    examples_.emplace_back(cell, time);
    next_example_ = cells_ + cells_ / 16;
  }
  (time.zoned ? zoned_ : unzoned_).offer(line, cell);
  (time.dated ? dated_ : undated_).offer(line, cell);
  offset_ = offset_ || time.offset;
  clocked_ = clocked_ || time.clocked || time.zoned || !time.dated;
  if (!time.dated && std::exchange(last_clock_, time.days[0]) > time.days[0] + 0.5) {
    wrapped_.offer(line, cell);
  }
  if (time.ordinal && !time.clocked) ordinal_.offer(line, cell);
  add_month(time);
  if (!time.short_year) return;
  short_year_.offer(line, cell);
  for (std::size_t order = 0; order < time.days.size(); ++order) {
    earliest_short_.at(order) = std::fmin(earliest_short_.at(order), time.days.at(order));
    latest_short_.at(order) = std::fmax(latest_short_.at(order), time.days.at(order));
  }
}

void TimeSurvey::add_month(const WrittenTime& time) {
  has_year_ = has_year_ || !time.month_and_day;
  if (has_year_ || !time.month_and_day) return;
  const auto [month, number] = *time.month_and_day;
  months_.set(month);
  numbers_.set(number);
  const double step = std::abs(time.days[0] - last_month_.value_or(time.days[0]));
  if (step > 0) leaps_ += step >= 365 ? 1 : -1;
  last_month_ = time.days[0];
}

/// In a series of months the name varies most, and in one of days the number does.
bool TimeSurvey::may_lack_years() const {
  return !has_year_ && leaps_ > 0 && numbers_.count() >= std::max<std::size_t>(months_.count(), 3);
}

void TimeSurvey::note_assumptions(const Place& place, const Options& options) const {
  if (short_year_) options.note(place.column + ": years of two digits are read as 1969 to 2068");
  if (wrapped_) {
    options.note(
        place.cell(wrapped_) +
        " is read as a time of day, before those above it; add the dates if it is on the next day");
  }
  if (ordinal_) {
    options.note(fmt::format("{} is read as a year and a day of it; for codes, {}",
                             place.cell(ordinal_), place.as_labels()));
  }
}

TimeSpelling TimeSurvey::spelling() const {
  return spelling_of({.zoned = bool(zoned_), .offset = offset_, .dated = !undated_});
}

std::string TimeSurvey::pattern(Options options) const {
  options.note = [](const std::string&) {};
  const auto order = static_cast<std::size_t>(date_order({}, options));
  std::vector<TimeExample> known;
  for (const auto& [cell, time] : examples_) known.push_back({cell, time.days.at(order)});
  return find_time_pattern(known);
}

DateOrder TimeSurvey::date_order(const Place& place, const Options& options) const {
  if (zoned_ && unzoned_) refuse_mixture(place, zoned_, unzoned_, "having a time zone");
  if (dated_ && undated_) refuse_mixture(place, dated_, undated_, "having a date");
  if (may_lack_years()) {
    refuse(place, short_year_,
           "may be a month and a year, or a month and a day. Write the years with four digits");
  }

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
    if (const Witness& open = orders_.differing.at(other).at(order)) {
      refuse(place, open,
             "can be read in more than one order of day, month and year. " +
                 (place.in_file ? fmt::format("Say which, with --dates {} or --dates {}",
                                              order_names.at(order), order_names.at(other))
                                : "Convert the column to a date type"));
    }
  }

  if (short_year_) {
    // A record that runs through 1968 and 1969 would be torn to the two ends of the century.
    constexpr double widest_days = 80 * 365.25;
    if (latest_short_.at(order) - earliest_short_.at(order) > widest_days) {
      refuse(place, short_year_, "leaves the century open. Write the years with four digits");
    }
  }
  note_assumptions(place, options);
  return static_cast<DateOrder>(order);
}

TimeSpelling spelling_of(const WrittenTime& time) {
  using enum TimeSpelling;
  return !time.dated ? clock : time.offset ? offset : time.zoned ? utc : plain;
}

std::optional<std::string> spelling_conflict(const Provenance& known, const std::string& column,
                                             TimeSpelling spelling) {
  const auto model = known.times.find(column);
  if (model == known.times.end() || model->second == spelling) return {};
  if (model->second == TimeSpelling::clock) return "the column has had times of day with no date";
  if (spelling == TimeSpelling::clock)
    return "the column has had dates, and these are times of day";
  if (model->second == TimeSpelling::offset && spelling == TimeSpelling::plain) {
    return "the column's other times have a zone, and these have none. Give them theirs, as in "
           "2024-01-31T08:30+01:00, or Z for UTC";
  }
  if (model->second == TimeSpelling::plain && spelling == TimeSpelling::offset) {
    return "the column's other times have no zone, and these have one. Give them on the same "
           "clock, "
           "without it";
  }
  return {};
}

}  // namespace kriga::table
