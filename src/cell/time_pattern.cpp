#include "cell/time_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/time.hpp"

namespace kriga::table {
namespace {

/// The letters after %, in the order in which they are tried. Those of one entry exclude each
/// other.
constexpr std::array<std::string_view, 10> fields = {"GYy", "mnBbq", "de", "HkIl", "M",
                                                     "S",   "p",     "Aa", "V",    "j"};
constexpr std::size_t longest_cell = 48;

std::string field_text(char field, double days) {
  const CalendarTime time = calendar_time(days);
  const int half_day_hour = (time.hour + 11) % 12 + 1;
  // An ISO week belongs to the year of its Thursday.
  const auto thursday = [&] { return calendar_time(days + 4 - time.weekday); };
  const auto padded = [](int value, int width = 2) { return fmt::format("{:0{}}", value, width); };
  // clang-format off
  switch (field) {
    case 'Y': return padded(time.year, 4);
    case 'y': return padded(time.year % 100);
    case 'G': return padded(thursday().year, 4);
    case 'V': return padded((thursday().day_of_year + 6) / 7);
    case 'q': return padded((time.month + 2) / 3, 1);
    case 'm': return padded(time.month);
    case 'n': return padded(time.month, 1);
    case 'B': return time.month_name();
    case 'b': return time.month_name().substr(0, 3);
    case 'd': return padded(time.day);
    case 'e': return padded(time.day, 1);
    case 'j': return padded(time.day_of_year, 3);
    case 'A': return time.weekday_name();
    case 'a': return time.weekday_name().substr(0, 3);
    case 'H': return padded(time.hour);
    case 'k': return padded(time.hour, 1);
    case 'I': return padded(half_day_hour);
    case 'l': return padded(half_day_hour, 1);
    case 'p': return time.hour < 12 ? "AM" : "PM";
    case 'M': return padded(time.minute);
    case 'S': return padded(time.second);
    default: return {field};
  }
  // clang-format on
}

/// The pattern so far, continued over what is left of each cell.
std::optional<std::string> completed(const std::string& pattern,
                                     const std::vector<TimeExample>& rest) {
  if (std::ranges::all_of(rest, [](const TimeExample& one) { return one.cell.empty(); }))
    return pattern;
  const auto with = [&](const std::string& piece) -> std::optional<std::string> {
    std::vector<TimeExample> shorter;
    for (const TimeExample& one : rest) {
      const std::string text = piece.size() > 1 ? field_text(piece[1], one.days) : piece;
      if (!one.cell.starts_with(text)) return std::nullopt;
      shorter.push_back({one.cell.substr(text.size()), one.days});
    }
    return completed(pattern + piece, shorter);
  };
  const std::string& cell = rest.front().cell;
  if (cell.empty()) return std::nullopt;
  const auto is_used = [&](char field) {
    return pattern.find(std::string{'%', field}) != std::string::npos;
  };
  for (const std::string_view choices : fields) {
    if (std::ranges::any_of(choices, is_used)) continue;
    for (const char field : choices) {
      if (field == 'G' && cell.find('W') != 4 && cell.find("-W") != 4) continue;
      if (auto whole = with({'%', field})) return whole;
    }
  }
  const bool is_literal = cell[0] != '%' && (cell[0] < '1' || cell[0] > '9');
  return is_literal ? with({cell[0]}) : std::nullopt;
}

}  // namespace

std::string find_time_pattern(const std::vector<TimeExample>& examples) {
  const auto is_odd = [](const TimeExample& one) {
    return one.cell.size() > longest_cell || std::isnan(one.days);
  };
  return std::ranges::any_of(examples, is_odd) ? "" : completed("", examples).value_or("");
}

std::optional<std::string> write_time(double days, std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_field = pattern[at] == '%' && at + 1 < pattern.size();
    text += is_field ? field_text(pattern[++at], days) : std::string{pattern[at]};
  }
  const auto is_same = [&](double read) { return std::abs(read - days) * seconds_per_day < 1e-4; };
  for (const auto read : {read_time, read_compact_time, read_terse_time}) {
    const std::optional<WrittenTime> time = read(text);
    if (time && std::ranges::any_of(time->days, is_same)) return text;
  }
  return std::nullopt;
}

}  // namespace kriga::table
