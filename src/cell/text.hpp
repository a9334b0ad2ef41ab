#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga::table {

struct TextHash {
  using is_transparent = void;
  /// FNV-1a, which is quick on short words. It is not `noexcept`, so that a map keeps its results.
  std::size_t operator()(std::string_view text) const {
    std::size_t hash = 0xCBF2'9CE4'8422'2325;
    for (const unsigned char c : text) hash = (hash ^ c) * 0x100'0000'01B3;
    return hash;
  }
};
/// It can be searched for a view, and is sparse enough that few searches meet another key.
template <typename Value>
struct ByText : std::unordered_map<std::string, Value, TextHash, std::equal_to<>> {
  ByText() { this->max_load_factor(0.125); }
};

/// More different words than this in a column are identifiers, which are not worth remembering.
inline constexpr std::size_t most_words_kept = 10'000;

bool is_ascii(std::string_view text);

/// Without the blanks and invisible padding at either end.
std::string_view trimmed(std::string_view text);

/// Unicode form C, in which an accent is the same bytes however it was typed.
std::string composed(std::string_view text);

/// What is left of a name when case, width and the choice among blank, `_` and `-` are ignored.
std::string folded(std::string_view text);

/// Whether a folded name is one of these words, perhaps with more after it, as in "time (UTC)".
bool starts_with_word(std::string_view key, std::span<const std::string_view> words);

/// Whether it is among words that are written "|one|two|".
bool is_listed(std::string_view words, std::string_view word);

/// Split at the commas outside double quotes, trimmed and composed; nothing if a quote stays open.
std::optional<std::vector<std::string>> split_list(std::string_view list);

/// A user's text for a message: in quotes, cut short, and with nothing that a terminal would obey.
std::string shown(std::string_view text);

/// Each of `texts` as `shown`, with commas; a long list is cut short.
std::string shown(const std::vector<std::string>& texts);

/// "line 3" or "lines 3, 7-9", from ascending numbers; a long list is cut short.
std::string line_list(const std::vector<Index>& lines);

}  // namespace kriga::table
