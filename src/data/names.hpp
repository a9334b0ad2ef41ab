#pragma once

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

/// "a, b, c", ending in "and 7 more" after the first `most`.
std::string list_some(const std::vector<std::string>& items, std::size_t most = 10);

}  // namespace kriga
