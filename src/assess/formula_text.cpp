#include "assess/formula_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

namespace kriga {
namespace {

/// Cut before each `sign` that is in no brackets or quotes.
std::vector<std::string> cut_before(char sign, std::string_view formula) {
  std::vector<std::string> parts(1);
  int depth = 0;
  bool quoted = false;
  for (const char c : formula) {
    if (c == '"') quoted = !quoted;
    if (!quoted) depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == sign && depth == 0 && !quoted && parts.back().ends_with(' ')) {
      parts.back().pop_back();
      parts.emplace_back();
    }
    parts.back() += c;
  }
  return parts;
}

std::string without_held_lists(std::string term) {
  for (const std::string_view opening : {"center=[", "at=[", "length=[fixed("}) {
    for (std::size_t at = term.find(opening); at != std::string::npos;
         at = term.find(opening, at + 1)) {
      const std::size_t first = term.find('[', at) + 1;
      const std::string list = term.substr(first, term.find(']', first) - first);
      const auto fixed = std::ranges::count(list, '(');
      if (fixed == 0 || fixed > std::ranges::count(list, ','))
        term.replace(first, list.size(), "…");
    }
  }
  return term;
}

/// As the formula has them, for its `category` term of this number, counted from 1.
std::string_view label_columns(std::string_view formula, long number) {
  constexpr std::string_view opening = "category(";
  for (; number > 0; --number) {
    const std::size_t at = formula.find(opening);
    if (at == std::string_view::npos) return {};
    formula.remove_prefix(at + opening.size());
  }
  const std::size_t end = formula.find("correlation=");
  return end == std::string_view::npos || end < 2 ? "" : formula.substr(0, end - 2);
}

}  // namespace

std::vector<std::string> formula_lines(std::string_view formula, std::size_t width) {
  if (formula.size() <= width) return {std::string(formula)};
  std::vector<std::string> lines;
  for (std::string& term : cut_before('+', formula)) {
    if (term.size() > width) term = without_held_lists(term);
    if (term.size() <= width) {
      lines.push_back(term);
      continue;
    }
    for (const std::string& factor : cut_before('*', term))
      lines.push_back(factor.starts_with('*') ? "  " + factor : factor);
  }
  return lines;
}

std::string with_label_columns(const std::string& name, std::string_view formula) {
  constexpr std::string_view family = "category";
  const std::string terms = name.substr(0, name.find('.'));
  std::vector<std::string_view> columns;
  for (std::size_t at = terms.find(family); at != std::string::npos;
       at = terms.find(family, at + 1)) {
    const std::size_t end = at + family.size();
    const long number = terms[end] == '_' ? std::strtol(&terms[end + 1], nullptr, 10) : 1;
    if (const std::string_view own = label_columns(formula, number); !own.empty())
      columns.push_back(own);
  }
  return columns.empty() ? name : fmt::format("{} ({})", name, fmt::join(columns, ", "));
}

}  // namespace kriga
