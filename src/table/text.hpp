#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga::table {

bool is_ascii(std::string_view text);

/// Without the blanks and invisible padding at either end.
std::string_view trimmed(std::string_view text);

/// Unicode form C, in which an accent is the same bytes however it was typed.
std::string composed(std::string_view text);

/// What is left of a name when case, width and the choice among blank, `_` and `-` are ignored.
std::string folded(std::string_view text);

/// Whether a folded name is one of these words, perhaps with more after it, as in "time (UTC)".
bool starts_with_word(std::string_view key, std::span<const std::string_view> words);

/// A user's text for a message: in quotes, cut short, and with nothing that a terminal would obey.
std::string shown(std::string_view text);

/// Each of `texts` as `shown`, with commas; a long list is cut short.
std::string shown(const std::vector<std::string>& texts);

/// "line 3" or "lines 3, 7-9", from ascending numbers; a long list is cut short.
std::string line_list(const std::vector<Index>& lines);

}  // namespace kriga::table
