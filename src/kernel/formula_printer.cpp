#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/time.hpp"
#include "kernel/expression.hpp"

namespace kriga {
namespace {

/// As days from 1970, unless the calendar's spelling reads back as the same.
std::string print_date(double days, int digits) {
  if (std::abs(days) < calendar_reach) {
    std::string text = format_time(days);
    const std::optional<WrittenTime> read = read_time(text);
    if (read && (digits > 0 || read->days[static_cast<int>(DateOrder::year_first)] == days))
      return text;
  }
  return print_value(days, digits) + "d";
}

std::string print_number(const Number& number, int digits) {
  if (number.date) return print_date(number.value, digits);
  const std::string text =
      number.duration ? print_duration(number.value, digits) : print_value(number.value, digits);
  return number.fixed ? fmt::format("fixed({})", text) : text;
}

std::string print_setting(const Setting& setting, int digits) {
  if (setting.numbers.empty()) return setting.word;
  if (!setting.list) return print_number(setting.numbers.front(), digits);
  // A summary has no room for a covariance matrix.
  if (digits > 0 && setting.numbers.size() > 100) return "[…]";
  std::string text;
  for (Index i = 0; i < std::ssize(setting.numbers); ++i) {
    if (i > 0) text += setting.row_length > 0 && i % setting.row_length == 0 ? "], [" : ", ";
    text += print_number(setting.numbers[i], digits);
  }
  return setting.row_length > 0 ? "[[" + text + "]]" : "[" + text + "]";
}

std::string print_column(const std::variant<std::string, Index>& column) {
  if (const Index* position = std::get_if<Index>(&column)) return std::to_string(*position);
  const auto& name = std::get<std::string>(column);
  if (!name.empty() && is_name_start(name.front()) && std::ranges::all_of(name, is_name_part)) {
    return name;
  }
  std::string text = "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

std::string print_term(const Term& term, int digits) {
  std::vector<std::string> arguments;
  if (!term.maps.empty()) arguments.emplace_back("<function>");
  for (const auto& [column, warp] : term.columns)
    arguments.push_back(warp.print(print_column(column), digits));
  for (const Keyword& keyword : term.family->keywords) {
    if (const Setting* setting = term.find(keyword.name)) {
      // A centre or a place far from zero means nothing to four digits.
      const bool is_place = keyword.name == center_keyword.name || keyword.domain.may_be_date;
      const int kept = is_place && digits > 0 ? 10 : digits;
      arguments.push_back(fmt::format("{}={}", keyword.name, print_setting(*setting, kept)));
    }
  }
  return fmt::format("{}({})", term.family->name, fmt::join(arguments, ", "));
}

}  // namespace

std::string print_value(double value, int digits) {
  if (digits == 0) return fmt::format("{}", value);
  if (std::abs(value) >= 1e3 && std::abs(value) < 1e7) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}g}", value, digits);
}

std::string print_duration(double days, int digits) {
  // Largest first; each is used from the number of days beside it.
  struct Choice {
    std::string_view unit;
    double days;
    double from;
  };
  for (const auto& [unit, length, from] :
       {Choice{"y", 365.2425, 330}, Choice{"d", 1, 2}, Choice{"h", 1.0 / 24, 1.0 / 24},
        Choice{"min", 1.0 / 1440, 1.0 / 1440}, Choice{"s", 1.0 / 86400, 0}}) {
    if (days < from) continue;
    if (digits == 0 && days / length * length != days) break;
    return print_value(days / length, digits).append(unit);
  }
  return print_value(days, digits) + "d";
}

std::string print_formula(const Expression& root, int digits) {
  if (root.kind == Expression::Kind::term) return print_term(root.term, digits);
  if (root.kind == Expression::Kind::factor) return print_value(root.factor, digits);
  std::vector<std::string> parts;
  for (const ExpressionPointer& child : root.children) {
    const std::string text = print_formula(*child, digits);
    parts.push_back(child->kind == Expression::Kind::sum ? "(" + text + ")" : text);
  }
  return fmt::format("{}", fmt::join(parts, root.kind == Expression::Kind::sum ? " + " : " * "));
}

}  // namespace kriga
