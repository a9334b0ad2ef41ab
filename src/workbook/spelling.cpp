#include "workbook/spelling.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "data/time.hpp"

namespace kriga::workbook {
namespace {

constexpr std::size_t escape_size = std::string_view("_x000D_").size();

std::optional<int> escape_at_start(std::string_view text) {
  if (text.size() < escape_size || !text.starts_with("_x") || text[escape_size - 1] != '_')
    return {};
  unsigned code = 0;
  const char* const end = text.data() + escape_size - 1;
  if (std::from_chars(text.data() + 2, end, code, 16).ptr != end) return {};
  return static_cast<int>(code);
}

void append_character(std::string& text, int code) {
  constexpr int replacement = 0xFFFD;
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size =
      utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : replacement, bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

}  // namespace

Look look_of_builtin(std::size_t format) {
  // From 27 on they are mostly East Asian and Thai calendars. 46 and 79 are durations.
  constexpr auto times = std::to_array<std::array<std::size_t, 2>>(
      {{14, 22}, {27, 36}, {45, 45}, {47, 47}, {50, 58}, {71, 78}, {80, 81}});
  const auto holds = [&](const auto& span) { return format >= span[0] && format <= span[1]; };
  if (std::ranges::any_of(times, holds)) return Look::time;
  return format == 9 || format == 10 || format == 67 || format == 68 ? Look::percent : Look::number;
}

Look look_of_code(std::string_view format) {
  const auto is_among = [](char c, std::string_view set) { return set.find(c) < set.size(); };
  bool has_digits = false;
  for (std::size_t at = 0; at < format.size() && format[at] != ';'; ++at) {
    const char c = format[at];
    if (format.substr(at).starts_with("\\%") || format.substr(at).starts_with("\"%\""))
      return Look::percent_sign;
    if (c == '"' || c == '[') {
      // Literal text; a colour, a condition or a locale; or the unit of a duration.
      const std::size_t end = std::min(format.find(c == '"' ? '"' : ']', at + 1), format.size());
      if (c == '[' && format.find_first_not_of("hHmMsS", at + 1) == end) return Look::number;
      at = end;
    } else if (is_among(c, "\\_*")) {
      ++at;
    } else if (c == '%') {
      return Look::percent;
    } else if (!has_digits && is_among(c, "yYmMdDhHsS")) {
      return Look::time;
    }
    has_digits = has_digits || is_among(c, "0#?");
  }
  return Look::number;
}

std::string number_text(double value, Look look, bool counts_from_1904) {
  // As many digits as a spreadsheet keeps, so that 0.07 is not 7.000000000000001%.
  if (look == Look::percent) return fmt::format("{:.15g}%", 100 * value);
  if (look == Look::percent_sign) return fmt::format("{}%", value);
  constexpr double serial_of_year_10000 = 2'958'466;
  if (look != Look::time || !(value >= 0 && value < serial_of_year_10000))
    return fmt::format(FMT_COMPILE("{}"), value);

  constexpr double ticks_per_day = 1000 * seconds_per_day;
  const double ticks = std::round(value * ticks_per_day);
  if (value <= 1) return format_clock(ticks / ticks_per_day);
  constexpr double serial_of_1904 = 1462;
  const double epoch = serial_of_1970 - (counts_from_1904               ? serial_of_1904
                                         : value < serial_of_march_1900 ? 1
                                                                        : 0);
  return format_time((ticks - epoch * ticks_per_day) / ticks_per_day);
}

std::string unescaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto code = escape_at_start(text);
    code ? append_character(result, *code) : result.push_back(text[0]);
    text.remove_prefix(code ? escape_size : 1);
  }
  return result;
}

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
    const bool is_control = code >= 0 && code < ' ' && code != '\t' && code != '\n';
    if (code == '<' || code == '>' || code == '&') {
      result += fmt::format("&#{};", code);
    } else if (is_control || code == 0xFFFE || code == 0xFFFF || escape_at_start(text)) {
      result += fmt::format("_x{:04X}_", code);
    } else {
      append_character(result, code);
    }
    text.remove_prefix(size > 0 ? size : 1);
  }
  return result;
}

std::string cell_name(std::size_t column, std::size_t row) {
  std::string name = fmt::to_string(row);
  for (std::size_t rest = column + 1; rest > 0; rest = (rest - 1) / 26)
    name.insert(name.begin(), static_cast<char>('A' + (rest - 1) % 26));
  return name;
}

std::size_t column_of(std::string_view name) {
  std::size_t count = 0;
  for (const char c : name.substr(0, 4)) {
    if (c < 'A' || c > 'Z') break;
    count = 26 * count + (c - 'A' + 1);
  }
  return count > 0 ? count - 1 : most_sheet_columns;
}

}  // namespace kriga::workbook
