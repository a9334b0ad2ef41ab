#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace kriga {

/// The end of a message about an unknown name: "; did you mean 'x'?" where a known one is near, and
/// otherwise the known ones.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

/// The position of `name` in `known`. Throws `UsageError` with a suggestion.
std::size_t choose(std::string_view what, std::string_view name,
                   const std::vector<std::string>& known);

/// The words for an enumeration's values, in their order.
template <typename Enum, std::size_t count>
struct EnumNames {
  std::string_view what;
  std::array<std::string_view, count> words;

  Enum parse(std::string_view name) const {
    return static_cast<Enum>(choose(what, name, {words.begin(), words.end()}));
  }
  std::string_view operator[](Enum value) const {
    return words.at(static_cast<std::size_t>(value));
  }
};

/// "a, b, c", ending in "and 7 more" after the first `most`.
std::string list_some(const std::vector<std::string>& items, std::size_t most = 10);

}  // namespace kriga
