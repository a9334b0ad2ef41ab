#include "cell/cell.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

#include "cell/text.hpp"

namespace kriga::table {
namespace {

using namespace std::string_view_literals;

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr auto digits = "0123456789"sv;

// "Na" is left to the chemists.
constexpr std::array missing_words = {"NA"sv,  "N/A"sv,  "n/a"sv,  "NaN"sv,  "nan"sv,  "NAN"sv,
                                      "NaT"sv, "<NA>"sv, "NULL"sv, "null"sv, "#N/A"sv, "#NV"sv};
constexpr std::array placeholders = {"-"sv,    "--"sv,   "---"sv,  "–"sv,      "—"sv,    "."sv,
                                     ".."sv,   "?"sv,    "na"sv,   "n.a."sv,   "N.A."sv, "-nan"sv,
                                     "None"sv, "none"sv, "Null"sv, "missing"sv};
constexpr std::array non_detects = {"ND"sv,   "nd"sv,  "n.d."sv, "N.D."sv, "BDL"sv,
                                    "bdl"sv,  "BQL"sv, "BLQ"sv,  "LOD"sv,  "<LOD"sv,
                                    "<LOQ"sv, "<DL"sv, "trace"sv};
// The longer of two signs that start alike comes first.
constexpr std::array at_most_signs = {"<="sv, "<"sv, "≤"sv, "≦"sv, "⩽"sv, "＜"sv};
constexpr std::array at_least_signs = {">="sv, ">"sv, "≥"sv, "≧"sv, "⩾"sv, "＞"sv};
// Folded; spreadsheets translate TRUE and FALSE.
constexpr std::array yes_words = {"true"sv, "t"sv,  "yes"sv,  "y"sv,   "present"sv,  "positive"sv,
                                  "wahr"sv, "ja"sv, "vrai"sv, "oui"sv, "verdadero"sv};
constexpr std::array no_words = {"false"sv,  "f"sv,    "no"sv,   "n"sv,   "absent"sv, "negative"sv,
                                 "falsch"sv, "nein"sv, "faux"sv, "non"sv, "falso"sv};
constexpr std::array group_marks = {" "sv, "'"sv, "’"sv, "\u00A0"sv, "\u2009"sv, "\u202F"sv};
// Between the digits of one number, besides those.
constexpr std::array number_joints = {"."sv, ","sv, "e-"sv, "e+"sv, "e"sv, "E-"sv, "E+"sv, "E"sv};
constexpr std::array value_prefixes = {"~"sv, "($"sv, "("sv, "'"sv, "="sv};
constexpr std::array currency_signs = {"$"sv, "€"sv, "£"sv, "¥"sv, "₹"sv, "R$"sv, "US$"sv};
constexpr std::string_view currency_codes = "|USD|EUR|GBP|JPY|CNY|CHF|AUD|INR|Rs.|Rs|kr.|kr|";
// Those that are told from a code's letters even with no blank before them.
constexpr std::string_view usual_units =
    "|ns|us|ms|s|sec|min|h|hr|d|wk|yr|nm|um|mm|cm|m|km|ft|mi|ha|ng|ug|mg|g|kg|lb|oz|ul|uL|ml|mL|L|"
    "nM"
    "|uM|mM|Hz|kHz|MHz|GHz|mV|V|kV|mA|mW|W|kW|MW|kWh|J|kJ|N|kN|Pa|hPa|kPa|MPa|GPa|K|C|ppm|ppb|kB|"
    "KB|MB|GB|"
    "TB|";

bool consume(std::string_view& text, std::string_view prefix) {
  if (text.empty() || text[0] != prefix[0] || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <std::size_t count>
bool consume_any(std::string_view& text, const std::array<std::string_view, count>& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return consume(text, prefix); });
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(run.size());
  return run;
}

inline double plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? value : no_number;
}

double decorated_number(std::string_view cell, DecimalMark mark) {
  const bool negative = consume(cell, "-") || consume(cell, "−");
  if (!negative) consume(cell, "+");
  std::string plain(consume_digits(cell));

  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  while (may_group && (consume(cell, mark == DecimalMark::point ? "," : ".") ||
                       consume_any(cell, group_marks))) {
    const std::string_view group = consume_digits(cell);
    if (group.size() != 3) return no_number;
    plain += group;
  }
  if (consume(cell, mark == DecimalMark::point ? "." : ",")) {
    plain += '.';
    plain += consume_digits(cell);
    // Fortran marks the exponent of a double with D.
    if (consume(cell, "D")) plain += 'e';
  }
  if (plain.empty() || cell.starts_with('.')) return no_number;
  plain += cell;
  return negative ? -plain_number(plain) : plain_number(plain);
}

/// The length of the sign or the code of a currency that an amount follows. Three capitals may name
/// anything, as in "LOT 5", so any but the commonest codes need the cents to show what they are.
std::size_t currency_size(std::string_view cell) {
  if (std::string_view rest = cell; consume_any(rest, currency_signs))
    return cell.size() - rest.size();
  const std::string_view code = trimmed(cell.substr(0, cell.find_first_of("-0123456789")));
  if (code.size() < 2 || code.size() > 3 || code.size() == cell.size()) return 0;
  const bool has_cents =
      cell.size() > code.size() + 3 && cell.find_last_of(".,") == cell.size() - 3;
  const bool is_capitals =
      code.size() == 3 && std::ranges::all_of(code, [](char c) { return c >= 'A' && c <= 'Z'; });
  const bool is_code = is_listed(currency_codes, code) ? has_cents || !is_digit(cell[code.size()])
                                                       : has_cents && is_capitals;
  return is_code ? code.size() : 0;
}

/// Most cells: a sign, and digits with at most one mark among them. They are so few that they and
/// the power of ten are exact, and so their quotient is rounded rightly (Clinger 1990).
inline Number short_number(std::string_view cell) {
  constexpr auto powers = std::to_array(
      {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15});
  if (cell.empty() || cell.size() > powers.size()) return {};
  const std::size_t first = cell[0] == '-';
  std::size_t mark = cell.size();
  std::int64_t whole = 0;
  for (std::size_t at = first; at < cell.size(); ++at) {
    if (is_digit(cell[at])) {
      whole = 10 * whole + (cell[at] - '0');
    } else if (mark == cell.size() && (cell[at] == '.' || cell[at] == ',')) {
      mark = at;
    } else {
      return {};
    }
  }
  if (mark == first || mark + 1 == cell.size()) return {};
  const double unscaled =
      std::copysign(static_cast<double>(whole), -static_cast<double>(first) + 0.5);
  if (mark == cell.size()) return {unscaled, unscaled};
  const double value = unscaled / powers[cell.size() - mark - 1];
  const bool may_group = mark + 4 == cell.size() && mark <= first + 3 && cell[first] != '0';
  const double grouped = may_group ? unscaled : no_number;
  return cell[mark] == '.' ? Number{value, grouped} : Number{grouped, value};
}

[[gnu::noinline]] Number any_number(std::string_view cell) {
  const auto parts_time = [](char a, char b) {
    return is_digit(a) && (b == '-' || b == '/' || b == ':');
  };
  const std::string_view start = cell.substr(0, 5);
  if (cell.empty() || (cell[0] >= 'A' && cell[0] <= 'z') ||
      std::ranges::adjacent_find(start, parts_time) != start.end())
    return {};
  const double plain = plain_number(cell);
  const std::size_t point = cell.find('.');
  // Before three digits the point may be one of thousands.
  if (!std::isnan(plain) && point + 4 != cell.size())
    return {plain, point < cell.size() ? no_number : plain};
  if (const std::size_t comma = cell.find(','); comma < cell.size() && comma + 4 < cell.size()) {
    const double swapped = plain_number(std::string(cell).replace(comma, 1, 1, '.'));
    if (!std::isnan(swapped)) return {no_number, swapped};
  }
  return {read_number(cell, DecimalMark::point), read_number(cell, DecimalMark::comma)};
}

}  // namespace

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (starts_number(cell[0]) || (cell.size() > 4 && cell[0] != '#' && cell[0] != 'E')) return false;
  if (std::ranges::find(missing_words, cell) != missing_words.end()) return true;
  if (cell.size() == 7 && cell.starts_with("Err:5")) return true;
  // Spreadsheets translate their errors (#VALUE!, #WERT!, #NOM?, #N/D), but keep the shape.
  const bool abbreviated = cell.size() <= 6 && cell.find('/') != std::string_view::npos &&
                           cell.find_first_of(digits) == std::string_view::npos;
  return cell.size() > 3 && cell[0] == '#' &&
         (cell.back() == '!' || cell.back() == '?' || abbreviated) &&
         std::ranges::none_of(cell, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); });
}

bool same_cell(std::string_view cell, const std::string& wanted) {
  if (cell == wanted) return true;
  const double number = read_number(wanted, DecimalMark::point);
  if (std::isnan(number)) return composed(cell) == wanted;
  const auto [point, comma] = read_number(cell);
  return (std::isnan(point) ? comma : point) == number;
}

bool is_absent(std::string_view cell, const Options& options) {
  return is_missing(cell) || std::ranges::any_of(options.missing, [&](const std::string& mark) {
           return same_cell(cell, mark);
         });
}

std::vector<std::string> failure_words() {
  return {"failed", "Failed", "FAILED", "fail", "Fail", "FAIL", "error",
          "Error",  "ERROR",  "inf",    "-inf", "Inf",  "-Inf"};
}

bool is_non_detect(std::string_view cell) {
  return is_below_detection(cell) || cell == "tbd" || cell == "TBD";
}

bool is_below_detection(std::string_view cell) {
  return std::ranges::find(non_detects, cell) != non_detects.end();
}

std::optional<Limit> read_limit(std::string_view cell) {
  const bool strict = (cell.starts_with('<') || cell.starts_with('>') || cell.starts_with("＜") ||
                       cell.starts_with("＞")) &&
                      cell.find('=') == std::string_view::npos;
  const bool at_most = consume_any(cell, at_most_signs);
  if (!at_most && !consume_any(cell, at_least_signs)) return {};
  const std::string_view number = trimmed(cell);
  if (!read_number(number) && !read_quantity(number)) return {};
  return Limit{at_most, strict, number};
}

std::optional<bool> read_flag(std::string_view cell) {
  if (cell == "+" || same_cell(cell, "1")) return true;
  if (cell == "-" || same_cell(cell, "0")) return false;
  const std::string word = folded(cell);
  if (std::ranges::find(yes_words, word) != yes_words.end()) return true;
  if (std::ranges::find(no_words, word) != no_words.end()) return false;
  return {};
}

std::optional<Quantity> read_quantity(std::string_view cell) {
  std::string_view rest = cell;
  const bool negative = consume(rest, "-") || consume(rest, "−");
  Quantity quantity;
  if (const std::size_t size = rest.empty() || is_digit(rest[0]) ? 0 : currency_size(rest)) {
    quantity = {(negative ? "-" : "") + std::string(trimmed(rest.substr(size))),
                rest.substr(0, size)};
  } else {
    consume(rest, "+");
    consume_digits(rest);
    for (std::string_view next = rest;
         (consume_any(next, number_joints) || consume_any(next, group_marks)) &&
         !consume_digits(next).empty();)
      rest = next;
    const std::string_view unit = trimmed(rest);
    constexpr std::size_t longest_unit = 24;
    if (unit.empty() || unit.size() > longest_unit) return {};
    const bool starts_well = (unit[0] & 0x80) != 0 || unit[0] == '%' || unit[0] == '$' ||
                             ((unit[0] | 0x20) >= 'a' && (unit[0] | 0x20) <= 'z');
    // 3x4 and 96A1 are codes, and 10–19 is a range.
    if (!starts_well || (unit.size() == rest.size() && unit.find_first_of(digits) < unit.size()))
      return {};
    quantity = {std::string(cell.substr(0, cell.size() - rest.size())), unit};
  }
  // West and south are east and north with the other sign.
  if (std::string_view point = quantity.unit; consume(point, "°") && !negative) {
    const std::size_t side = trimmed(point).size() == 1 ? "ENWS"sv.find(point.back()) : 4;
    if (side < 4) quantity = {(side < 2 ? "" : "-") + quantity.number, side % 2 == 0 ? "°E" : "°N"};
  }
  return read_number(quantity.number) ? std::optional(quantity) : std::nullopt;
}

bool is_placeholder(std::string_view cell) {
  return std::ranges::find(placeholders, cell) != placeholders.end();
}

double unreadable(std::string_view cell) {
  return is_placeholder(cell) ? no_number : std::numeric_limits<double>::infinity();
}

double read_number(std::string_view cell, DecimalMark mark) {
  const double plain = mark == DecimalMark::point ? plain_number(cell) : no_number;
  return std::isnan(plain) ? decorated_number(cell, mark) : plain;
}

Number read_number(std::string_view cell) {
  const Number number = short_number(cell);
  return number ? number : any_number(cell);
}

bool is_value(std::string_view cell) { return read_number(cell) || read_time(cell); }

bool resembles_value(std::string_view cell) {
  if (const auto quantity = read_quantity(cell); quantity && !cell.starts_with(quantity->number))
    return true;
  const bool prefixed = consume_any(cell, at_most_signs) || consume_any(cell, at_least_signs) ||
                        consume_any(cell, value_prefixes) || consume_any(cell, currency_signs);
  if (prefixed) cell = trimmed(cell);
  if (!consume(cell, "-") && !consume(cell, "−")) consume(cell, "+");
  const std::string_view whole = consume_digits(cell);
  if (whole.empty()) return false;
  if (prefixed || cell.empty() || cell == "-" || is_listed(usual_units, cell)) return true;

  // A fraction, a clock, a unit or a sign such as °; but not a code such as 2b, 3rd or 10-19.
  const char next = cell[0];
  if (".,: %"sv.find(next) != std::string_view::npos || (next & 0x80) != 0) return true;
  if (next != '-' && next != '/') return false;
  // A day with no year, as in 13/01 and 1-Jan.
  const bool may_be_day = whole.size() <= 2 && (next == '/' ? cell.size() <= 3 : cell.size() == 4);
  if (may_be_day && read_time(std::string(whole).append(cell) + next + "2000")) return true;
  cell.remove_prefix(1);
  const std::size_t second = cell.find(next);
  if (second > 5) return false;  // Or there is none.
  cell.remove_prefix(second + 1);
  const std::size_t last = consume_digits(cell).size();
  return whole.size() == 4 ? last == 1 || last == 2 : whole.size() <= 2 && last == 4;
}

bool is_partial_date(std::string_view cell) {
  const std::size_t gap = cell.find_last_not_of(digits);
  if (gap == std::string_view::npos || gap + 1 == cell.size() || gap + 3 < cell.size())
    return false;
  const std::string name(cell.substr(0, gap));
  return (cell[gap] == ' ' || cell[gap] == '\'') && read_time(name + " 2000");
}

bool needs_guard(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return text.size() > 1 && "=+-@\t\r"sv.find(text[0]) != std::string_view::npos &&
         !read_number(text);
}

std::string_view unguarded(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') && needs_guard(cell) ? 1 : 0);
}

}  // namespace kriga::table
