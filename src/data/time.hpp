#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// A time is a count of days since 1970-01-01 00:00 UTC in the Gregorian calendar. Nothing here
// looks at the machine's zone or locale: a time written without a zone is taken as UTC.

namespace kriga {

inline constexpr double seconds_per_day = 86400;

enum class DateOrder { day_first, month_first, year_first };

/// What a spelling can mean. One such as 03/04/2024 means two things, and only the rest of its
/// column, or the user, can tell which.
struct WrittenTime {
  std::array<double, 3> days{};  ///< By `DateOrder`; NaN where that order does not fit.
  bool zoned = false;
  bool short_year = false;  ///< Two digits, read as 1969 to 2068.
};

/// Reads a date, a month, a quarter or a clock time. A month or quarter stands for its first day,
/// and a clock time alone lies on day 0.
std::optional<WrittenTime> read_time(std::string_view text);

/// ISO 8601 to the microsecond, without the parts that are zero: 2024-01-31, 2024-01-31T08:30.
std::string format_time(double days);

/// The same day and hour in another month, or that month's last day where it is shorter.
double add_months(double days, int months);

}  // namespace kriga
