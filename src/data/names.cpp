#include "data/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "kriga/error.hpp"

namespace kriga {
namespace {

/// Levenshtein's distance, blind to case, over the first 64 bytes.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, 64);
  b = b.substr(0, 64);
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const auto distance = [&](const std::string& name) { return edit_distance(unknown, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (distance(*nearest) <= (unknown.size() + 1) / 2 && distance(*nearest) < nearest->size()) {
    return fmt::format("; did you mean '{}'?", *nearest);
  }
  return "; the choices are " + list_some(known, 15);
}

std::size_t choose(std::string_view what, std::string_view name,
                   const std::vector<std::string>& known) {
  const auto found = std::ranges::find(known, name);
  if (found != known.end()) return found - known.begin();
  throw UsageError(fmt::format("unknown {} '{}'{}", what, name, suggest(name, known)));
}

std::string list_some(const std::vector<std::string>& items, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + items[i];
  }
  return items.size() > most ? fmt::format("{} and {} more", text, items.size() - most) : text;
}

}  // namespace kriga
