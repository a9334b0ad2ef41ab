// Trends, steps and cycles as sentences.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "data/time.hpp"
#include "kernel/expression.hpp"
#include "kriga/report.hpp"

namespace kriga {
namespace {

/// "1.31 (1.21 to 1.41)", to the second digit of the interval's width.
std::string with_interval(double value, double lower, double upper, bool percent) {
  const double size = std::max(std::abs(lower), std::abs(upper));
  const double step = std::floor(std::log10(std::max(upper - lower, 1e-4 * size))) - 1;
  const auto shown = [&](double number) {
    const double rounded = std::round(number / std::pow(10, step)) * std::pow(10, step) + 0.0;
    const bool plain = std::abs(step) < 7;
    return (plain ? fmt::format("{:.{}f}", rounded, std::max(0, -static_cast<int>(step)))
                  : print_value(number, 4)) +
           (percent ? "%" : "");
  };
  return fmt::format("{} ({} to {})", shown(value), shown(lower), shown(upper));
}

/// The unit of a column of plain numbers.
std::string unit_named(std::string input) {
  for (char& c : input) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return input == "year" || input == "years" || input == "yr" ? "year" : "unit";
}

std::string counted_in(double value, std::string_view unit) {
  const std::string count = print_value(value, 4);
  return fmt::format("{} {}{}", count, unit, count == "1" ? "" : "s");
}

std::string period_text(double period, const std::string& unit, const std::string& input) {
  if (unit.empty()) return counted_in(period, unit_named(input));
  if (unit != "days") return print_value(period, 4) + " " + unit;
  if (period == 7) return "1 week";
  const auto [name, days] = period >= 330                ? std::pair("year", days_per_year)
                            : period >= 2 || period == 1 ? std::pair("day", 1.0)
                            : period >= 1.0 / 24         ? std::pair("hour", 1.0 / 24)
                            : period >= 1.0 / 1440       ? std::pair("minute", 1.0 / 1440)
                                                         : std::pair("second", 1 / seconds_per_day);
  return counted_in(period / days, name);
}

}  // namespace

std::string Trend::text() const {
  const std::string unit = per.empty() ? unit_named(input) : per;
  const std::string each = unit == "unit" ? "per unit" : unit == "hour" ? "an hour" : "a " + unit;
  if (lower > 0 || upper < 0) {
    return fmt::format("Trend in {}: {} {}.", input,
                       lower > 0 ? "rises by " + with_interval(slope, lower, upper, percent)
                                 : "falls by " + with_interval(-slope, -upper, -lower, percent),
                       each);
  }
  return fmt::format("Trend in {}: {} {}, not distinguishable from none.", input,
                     with_interval(slope, lower, upper, percent), each);
}

std::string Step::text() const {
  const auto shown = [&](double x) { return dated ? format_time(x) : fmt::format("{:.7g}", x); };
  const std::string where =
      shown(at) +
      (earliest < latest ? fmt::format(" ({} to {})", shown(earliest), shown(latest)) : "");
  return fmt::format("Step in {} at {}: the level {}.", input, where,
                     size >= 0 ? "rises by " + with_interval(size, lower, upper, percent)
                               : "falls by " + with_interval(-size, -upper, -lower, percent));
}

std::string Cycle::text() const {
  std::string words =
      fmt::format("A {} cycle of {} in {}", kind, period_text(period, unit, input), input);
  if (highest.empty()) return words + ".";
  if (!where.empty()) words += ", for " + where;
  if (constexpr double threefold = 200; percent && size >= threefold) {
    return fmt::format("{}: the peak is {} times the trough, highest {}.", words,
                       with_interval(1 + size / 100, 1 + lower / 100, 1 + upper / 100, false),
                       highest);
  }
  return fmt::format("{}: {} from trough to peak, highest {}.", words,
                     with_interval(size, lower, upper, percent), highest);
}

}  // namespace kriga
