#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// A time is a count of days since 1970-01-01 00:00 UTC in the Gregorian calendar. Nothing here
// looks at the machine's zone or locale: a time written without a zone is taken as UTC.

namespace kriga {

inline constexpr double seconds_per_day = 86400;
inline constexpr double days_per_week = 7;
inline constexpr double days_per_year = 365.2425;
/// Either side of 1970, in days: that of std::chrono::year.
inline constexpr double calendar_reach = 1e7;
/// The day, the week and the year.
inline constexpr std::array calendar_periods = {1.0, days_per_week, days_per_year};

enum class DateOrder { day_first, month_first, year_first };

/// What a spelling can mean. One such as 03/04/2024 means two things, and only the rest of its
/// column, or the user, can tell which.
struct WrittenTime {
  std::array<double, 3> days{};  ///< By `DateOrder`; NaN where that order does not fit.
  bool short_year = false;       ///< Two digits, read as 1969 to 2068.
  bool zoned = false;
  bool offset = false;  ///< The zone is not UTC.
  bool dated = true;
  bool clocked = false;  ///< It has a time of day other than midnight.
  bool ordinal = false;  ///< A year and a day of it, as in 2024-045.
  /// The two parts of a month such as Jan-24, which could as well be a day with no year.
  std::optional<std::array<int, 2>> month_and_day = {};
};

/// Reads a date, a week, a month, a quarter or a clock time. A span of days stands for its first
/// day, and a clock time alone lies on day 0.
std::optional<WrittenTime> read_time(std::string_view text);

/// The spellings that are also numbers: 202401, 20240131, 2024013108 and on to seconds; 01.2024.
std::optional<WrittenTime> read_compact_time(std::string_view text);

/// Those that any number might be by chance: 240131 in each order, 2024.01 and 2024031.
std::optional<WrittenTime> read_terse_time(std::string_view text);

/// ISO 8601 to the microsecond, without the parts that are zero: 2024-01-31, 2024-01-31T08:30.
std::string format_time(double days);

/// The same for a time of day alone: 08:30.
std::string format_clock(double days);

/// A time's parts, to the nearest second. Days and months count from 1, and weekdays from Monday.
struct CalendarTime {
  int year = 0;
  int month = 0;
  int day = 0;
  int weekday = 0;
  int day_of_year = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;

  std::string month_name() const;
  std::string weekday_name() const;
};

CalendarTime calendar_time(double days);

/// The same day and hour in another month, or that month's last day where it is shorter.
double add_months(double days, int months);

}  // namespace kriga
