#include "design/relations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "data/names.hpp"
#include "kriga/error.hpp"

namespace kriga::design {
namespace {

class RelationParser {
 public:
  RelationParser(std::string_view text, const std::vector<std::string>& names)
      : text_(text), rest_(text), names_(names), count_(std::ssize(names)) {}

  std::vector<Relation> parse() {
    std::vector<Relation> relations;
    for (Vector left = sum(); relations.empty() || !at_end();) {
      const bool at_most = take("<=") || take("<") || take("≤");
      const bool at_least = !at_most && (take(">=") || take(">") || take("≥"));
      if (!at_most && !at_least && !take("==") && !take("=")) fail("expected <=, >= or =");
      Vector right = sum();
      const Vector difference = left - right;
      Relation relation{difference.head(count_), {}, std::string(text_)};
      if (relation.weights.isZero(0)) fail("it limits no column");
      if (!at_least) relation.range.high = -difference[count_];
      if (!at_most) relation.range.low = -difference[count_];
      relations.push_back(std::move(relation));
      left = std::move(right);
    }
    return relations;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw UsageError(fmt::format("cannot read the requirement '{}': {}", text_, why));
  }

  bool at_end() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.empty();
  }

  bool take(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// The longest that the text goes on with.
  std::optional<Index> name() {
    if (at_end()) return {};
    const std::size_t quote = rest_.starts_with('"') ? 1 : 0;
    std::optional<Index> found;
    for (Index j = 0; j < count_; ++j) {
      const std::size_t end = quote + names_[j].size();
      if (names_[j].empty() || !rest_.substr(quote).starts_with(names_[j])) continue;
      const auto next = static_cast<unsigned char>(end < rest_.size() ? rest_[end] : ' ');
      if (quote == 1 ? next != '"' : std::isalnum(next) != 0 || next == '_' || next == '.')
        continue;
      if (!found || names_[j].size() > names_[*found].size()) found = j;
    }
    if (found) rest_.remove_prefix(names_[*found].size() + 2 * quote);
    return found;
  }

  std::optional<double> number() {
    double value = 0;
    if (at_end()) return {};
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (fault != std::errc() || !std::isfinite(value)) return {};
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  /// Numbers, and at most one name, multiplied.
  void add_term(double factor, Vector& total) {
    std::optional<Index> column;
    for (bool more = true; more;) {
      if (const std::optional<Index> named = name()) {
        if (column) fail("it must be linear, and multiplies two columns");
        column = named;
      } else if (const std::optional<double> value = number()) {
        factor *= *value;
      } else {
        const std::string_view word = rest_.substr(0, rest_.find_first_of(" +-*/<>="));
        if (word.empty()) fail("expected a column or a number");
        fail(fmt::format("there is no column '{}'{}", word, suggest(word, names_)));
      }
      while (take("/")) {
        const double divisor = number().value_or(0);
        if (divisor == 0) fail("it must be linear, so only a number other than 0 may divide");
        factor /= divisor;
      }
      // As in "2a".
      more = take("*") || (!column && !at_end() && rest_.find_first_of("+-<>=\xe2") != 0);
    }
    total[column.value_or(count_)] += factor;
  }

  /// The weights, and then the constant.
  Vector sum() {
    Vector total = Vector::Zero(count_ + 1);
    for (bool first = true;; first = false) {
      const bool minus = take("-");
      if (!minus && !take("+") && !first) return total;
      add_term(minus ? -1 : 1, total);
    }
  }

  std::string_view text_;
  std::string_view rest_;
  const std::vector<std::string>& names_;
  Index count_;
};

}  // namespace

std::vector<Relation> parse_relations(std::string_view text,
                                      const std::vector<std::string>& names) {
  return RelationParser(text, names).parse();
}

bool is_about_another(std::string_view text, const std::vector<std::string>& names) {
  const auto reads = [&](const std::vector<std::string>& known) {
    try {
      return !parse_relations(text, known).empty();
    } catch (const UsageError&) {
      return false;
    }
  };
  if (reads(names)) return false;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    std::string name(rest.substr(0, rest.find_first_of("<>=\"\xe2")));
    name.erase(name.find_last_not_of(' ') + 1);
    if (name.find_first_of("+*") == std::string::npos && reads({name})) {
      // One that differs from a known name only in case is a slip.
      return std::ranges::none_of(names, [&](const std::string& known) {
        const auto lower = [](unsigned char letter) { return std::tolower(letter); };
        return std::ranges::equal(known, name, {}, lower, lower);
      });
    }
  }
  return false;
}

}  // namespace kriga::design
