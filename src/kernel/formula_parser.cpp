// sum      = product {"+" product}
// product  = factor {"*" factor}
// factor   = number | "(" sum ")" | name ["(" [argument {"," argument}] ")"]
// argument = column | warp "(" column ["/" number] ")" | keyword "=" value
// value    = word | number [unit] | date | "fixed(" value ")" | "[" value {"," value} "]"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "data/names.hpp"
#include "data/time.hpp"
#include "kernel/expression.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

constexpr std::size_t longest_formula = 10'000'000;

struct TimeUnit {
  std::string_view name;
  double days;
};
constexpr double days_a_year = 365.2425;
constexpr std::array<TimeUnit, 8> time_units = {{{"y", days_a_year},
                                                 {"mo", days_a_year / 12},
                                                 {"w", 7},
                                                 {"d", 1},
                                                 {"h", 1.0 / 24},
                                                 {"min", 1.0 / 1440},
                                                 {"s", 1.0 / 86400},
                                                 {"ms", 1.0 / 86400e3}}};

std::string suggest_among(std::string_view name, const auto& things) {
  std::vector<std::string> known;
  for (const auto& thing : things) known.emplace_back(thing.name);
  return suggest(name, known);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  ExpressionPointer formula() {
    ExpressionPointer root = sum();
    if (peek(); at_ < text_.size()) {
      fail(peek() == '-' || peek() == '/'
               ? "kernels can be added and multiplied, but not subtracted or divided"
               : "expected '+', '*' or the end of the formula");
    }
    return root;
  }

 private:
  ExpressionPointer sum() {
    std::vector<ExpressionPointer> parts{product()};
    while (accept('+')) parts.push_back(product());
    return combine(Expression::Kind::sum, parts);
  }

  ExpressionPointer product() {
    const std::size_t start = here();
    std::vector<ExpressionPointer> parts{factor()};
    while (accept('*')) parts.push_back(factor());
    if (std::ranges::all_of(parts, [](auto& p) { return p->kind == Expression::Kind::factor; })) {
      fail("a number must multiply a kernel; for a constant term write bias()", start);
    }
    return combine(Expression::Kind::product, parts);
  }

  ExpressionPointer factor() {
    const std::size_t start = here();
    if (accept('(')) {
      if (++depth_ > most_formula_depth) {
        fail(fmt::format("brackets may nest at most {} deep", most_formula_depth));
      }
      ExpressionPointer inner = sum();
      expect(')');
      --depth_;
      return inner;
    }
    if (++terms_ > most_formula_terms) {
      fail(fmt::format("a kernel may have at most {} terms", most_formula_terms));
    }
    if (!at_number()) return make_term(term());
    const double value = number();
    if (value < 0) fail("a kernel's factor must not be negative", start);
    return make_factor(value);
  }

  Term term() {
    const std::size_t start = here();
    const std::string name = word("a kernel such as matern52");
    Term result{.family = find_family(name)};
    if (result.family == nullptr) {
      fail(fmt::format("unknown kernel '{}'{}", name, suggest_among(name, all_families())), start);
    }
    if (accept('(')) {
      while (!accept(')')) {
        argument(result);
        if (peek() != ')' && !accept(',')) fail("expected ',' or ')'");
      }
    }
    return result;
  }

  void argument(Term& term) {
    const std::size_t start = here();
    const bool is_word = is_name_start(peek());
    ColumnReference reference = column("a column, a keyword or ')'");
    if (is_word && accept('='))
      return keyword(term, std::get<std::string>(reference.column), start);
    if (is_word && accept('(')) reference = warped(std::get<std::string>(reference.column), start);
    if (!term.family->takes_columns())
      fail(fmt::format("{} takes no columns", term.family->name), start);
    term.columns.push_back(std::move(reference));
  }

  ColumnReference column(std::string_view expected) {
    const std::size_t start = here();
    if (!at_number()) return at_quote() ? quoted() : word(expected);
    const double position = number();
    if (position < 0 || position > 1e9 || position != std::floor(position)) {
      fail("a column's number is a whole number from 0; a value needs a keyword, as in length=2",
           start);
    }
    return static_cast<Index>(position);
  }

  ColumnReference warped(const std::string& name, std::size_t start) {
    const std::optional<Warp::Kind> kind = Warp::named(name);
    if (!kind) {
      fail("a column can be inside log(), sqrt() or asinh(); a name with brackets needs quotes",
           start);
    }
    ColumnReference reference = column("a column");
    reference.warp.kind = *kind;
    if (accept('/')) {
      const std::size_t at = here();
      reference.warp.scale = number();
      if (reference.warp.scale <= 0) fail("a column's scale must be positive", at);
    }
    expect(')');
    return reference;
  }

  void keyword(Term& term, const std::string& name, std::size_t start) {
    const Family& family = *term.family;
    const auto rule = std::ranges::find(family.keywords, name, &Keyword::name);
    if (rule == family.keywords.end()) {
      fail(fmt::format("{} has no keyword '{}'{}", family.name, name,
                       suggest_among(name, family.keywords)),
           start);
    }
    if (term.find(name) != nullptr) fail(fmt::format("'{}' is given twice", name), start);
    const std::size_t value_start = here();
    Setting setting = value(0);
    if (const std::string fault = rule->fault_in(setting); !fault.empty()) {
      fail(fault, value_start);
    }
    term.settings.emplace(name, std::move(setting));
  }

  Setting value(int nesting) {
    if (nesting > 3) fail("a value is a number, a list, or a list of rows");
    if (at_date()) return {.numbers = {date()}};
    if (at_number()) return {.numbers = {quantity()}};
    if (accept('[')) return list(nesting);
    Setting setting{.word = at_quote() ? quoted() : word("a value")};
    if (setting.word == "fixed" && accept('(')) {
      setting = value(nesting + 1);
      for (Number& entry : setting.numbers) entry.fixed = true;
      expect(')');
    }
    return setting;
  }

  Setting list(int nesting) {
    Setting whole{.list = true};
    do {
      const std::size_t start = here();
      const Setting item = value(nesting + 1);
      const Index length = item.list ? std::ssize(item.numbers) : 0;
      if (item.numbers.empty() || item.row_length > 0 ||
          (!whole.numbers.empty() && length != whole.row_length)) {
        fail("a list holds numbers, or rows of equal length", start);
      }
      whole.row_length = length;
      whole.numbers.insert(whole.numbers.end(), item.numbers.begin(), item.numbers.end());
    } while (accept(','));
    expect(']');
    return whole;
  }

  Number quantity() {
    const double amount = number();
    if (!is_name_start(peek())) return {.value = amount};
    const std::size_t start = here();
    const auto* unit = std::ranges::find(time_units, word("a unit"), &TimeUnit::name);
    if (unit == time_units.end())
      fail("the units of time are y, mo, w, d, h, min, s and ms", start);
    return {.value = amount * unit->days, .duration = true};
  }

  /// Four digits and a hyphen, in quotes or not.
  bool at_date() {
    const std::string_view rest = text_.substr(here() + (at_quote() ? 1 : 0));
    return rest.size() > 4 && rest.find_first_not_of("0123456789") == 4 && rest[4] == '-';
  }

  Number date() {
    const std::size_t start = at_;
    std::string text;
    if (at_quote()) {
      text = quoted();
    } else {
      at_ = std::min(text_.find_first_of(",)] \t\r\n", at_), text_.size());
      text = text_.substr(start, at_ - start);
    }
    const std::optional<WrittenTime> time = read_time(text);
    const double days = time ? time->days[static_cast<int>(DateOrder::year_first)] : std::nan("");
    if (std::isnan(days)) fail("expected a date such as 2024-01-31 or 2024-01-31T08:30", start);
    return {.value = days, .date = true};
  }

  double number() {
    double result = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), result);
    if (error != std::errc() || !std::isfinite(result)) fail("expected a finite number");
    at_ = end - text_.data();
    return result;
  }

  std::string word(std::string_view expected) {
    if (!is_name_start(peek())) fail(fmt::format("expected {}", expected));
    const std::size_t start = at_;
    while (at_ < text_.size() && is_name_part(text_[at_])) ++at_;
    return std::string(text_.substr(start, at_ - start));
  }

  /// A doubled quote stands for one.
  std::string quoted() {
    const std::size_t start = at_;
    const char quote = text_[at_++];
    std::string name;
    for (; at_ < text_.size(); name += text_[at_++]) {
      if (text_[at_] == quote && (++at_ == text_.size() || text_[at_] != quote)) return name;
    }
    fail("this quote is never closed", start);
  }

  std::size_t here() {
    return at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
  }
  char peek() { return here() < text_.size() ? text_[at_] : '\0'; }
  bool at_quote() { return peek() == '"' || peek() == '\''; }
  bool at_number() { return peek() == '-' || peek() == '.' || (peek() >= '0' && peek() <= '9'); }
  bool accept(char symbol) { return peek() == symbol && (++at_, true); }
  void expect(char symbol) {
    if (!accept(symbol)) fail(fmt::format("expected '{}'", symbol));
  }

  [[noreturn]] void fail(std::string_view message) { fail(message, here()); }
  [[noreturn]] void fail(std::string_view message, std::size_t place) const {
    const auto continues = [](char byte) { return (static_cast<unsigned>(byte) & 0xC0U) == 0x80U; };
    std::size_t first = place > 60 ? place - 60 : 0;
    std::size_t last = std::min(place + 40, text_.size());
    while (first > 0 && continues(text_[first])) --first;
    while (last < text_.size() && continues(text_[last])) ++last;
    std::string excerpt(text_.substr(first, last - first));
    std::ranges::replace_if(
        excerpt, [](unsigned char c) { return c < ' '; }, ' ');
    const std::string_view before = text_.substr(first, place - first);
    const std::size_t indent = before.size() - std::ranges::count_if(before, continues);
    throw FormulaError(
        fmt::format("bad kernel formula: {}\n  {}\n  {:{}}^", message, excerpt, "", indent));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
  Index terms_ = 0;
};

}  // namespace

ExpressionPointer parse_formula(std::string_view formula) {
  if (formula.size() > longest_formula) {
    throw FormulaError(fmt::format("a formula may be at most {} bytes long", longest_formula));
  }
  return Parser(formula).formula();
}

}  // namespace kriga
