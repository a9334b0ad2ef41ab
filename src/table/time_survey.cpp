#include "table/time_survey.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>
#include <utility>

namespace kriga::table {
namespace {

constexpr std::array<std::string_view, 3> order_names = {"dmy", "mdy", "ymd"};

}  // namespace

void TimeSurvey::add(Index line, std::string_view cell, const WrittenTime& time) {
  orders_.add(line, cell, time.days);
  (time.zoned ? zoned_ : unzoned_).offer(line, cell);
  (time.dated ? dated_ : undated_).offer(line, cell);
  offset_ = offset_ || time.offset;
  clocked_ = clocked_ || time.clocked || time.zoned || !time.dated;
  if (!time.dated && std::exchange(last_clock_, time.days[0]) > time.days[0] + 0.5) {
    wrapped_.offer(line, cell);
  }
  if (!time.short_year) return;
  short_year_.offer(line, cell);
  for (std::size_t order = 0; order < time.days.size(); ++order) {
    earliest_short_.at(order) = std::fmin(earliest_short_.at(order), time.days.at(order));
    latest_short_.at(order) = std::fmax(latest_short_.at(order), time.days.at(order));
  }
}

TimeSpelling TimeSurvey::spelling() const {
  return spelling_of({.zoned = bool(zoned_), .offset = offset_, .dated = !undated_});
}

DateOrder TimeSurvey::date_order(const std::string& place, const Options& options) const {
  if (zoned_ && unzoned_) refuse_mixture(place, zoned_, unzoned_, "having a time zone");
  if (dated_ && undated_) refuse_mixture(place, dated_, undated_, "having a date");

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

TimeSpelling spelling_of(const WrittenTime& time) {
  using enum TimeSpelling;
  return !time.dated ? clock : time.offset ? offset : time.zoned ? utc : plain;
}

std::optional<std::string> spelling_conflict(const Options& options, const std::string& column,
                                             TimeSpelling spelling) {
  const auto known = options.known.times.find(column);
  if (known == options.known.times.end() || known->second == spelling) return {};
  if (known->second == TimeSpelling::clock) return "the model has times of day with no date";
  if (spelling == TimeSpelling::clock) return "the model has dates, and these are times of day";
  if (known->second == TimeSpelling::offset && spelling == TimeSpelling::plain) {
    return "the model's times have a zone, and these have none. Write them like "
           "2024-01-31T08:30+01:00, or with Z for UTC";
  }
  if (known->second == TimeSpelling::plain && spelling == TimeSpelling::offset) {
    return "the model's times have no zone, and these have one. Write them on the same clock, "
           "without it";
  }
  return {};
}

}  // namespace kriga::table
