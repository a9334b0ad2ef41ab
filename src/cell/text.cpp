#include "cell/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace kriga::table {
namespace {

using namespace std::string_view_literals;

// The last four: DOS's end of file, no-break space, zero-width space, byte-order mark.
constexpr std::array padding = {" "sv,    "\t"sv,     "\r"sv,     "\n"sv,    "\0"sv,
                                "\x1A"sv, "\u00A0"sv, "\u200B"sv, "\uFEFF"sv};

bool is_visible_ascii(char c) { return c > ' ' && c < '\x7F'; }

std::string unicode_mapped(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 std::ssize(text), &bytes, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

}  // namespace

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char c : text) bits |= c & 0x80;
  return (bits & 0x8080'8080'8080'8080) == 0;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && !(is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) {
    const std::size_t size = text.size();
    for (const std::string_view pad : padding) {
      if (text.starts_with(pad)) text.remove_prefix(pad.size());
      if (text.ends_with(pad)) text.remove_suffix(pad.size());
    }
    if (text.size() == size) break;
  }
  return text;
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text)
                        : unicode_mapped(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string folded(std::string_view text) {
  constexpr int folding = UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE |
                          UTF8PROC_LUMP | UTF8PROC_STRIPCC;
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c < '\x7F'; });
  std::string key = plain ? std::string(text) : unicode_mapped(text, folding);
  for (char& c : key) c = c == '_' || c == '-' ? ' ' : c >= 'A' && c <= 'Z' ? c | 0x20 : c;
  const auto both_blank = [](char a, char b) { return a == ' ' && b == ' '; };
  key.erase(std::unique(key.begin(), key.end(), both_blank), key.end());
  key.erase(0, key.find_first_not_of("# "));
  return key;
}

bool starts_with_word(std::string_view key, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return key.starts_with(word) &&
           (key.size() == word.size() ||
            std::string_view(" ([:").find(key[word.size()]) != std::string_view::npos);
  });
}

bool is_listed(std::string_view words, std::string_view word) {
  return words.find(std::string("|").append(word) + '|') < words.size();
}

std::optional<std::vector<std::string>> split_list(std::string_view list) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (const char c : list) {
    quoted = quoted != (c == '"');
    if (c == ',' && !quoted) {
      items.emplace_back();
    } else if (c != '"') {
      items.back() += c;
    }
  }
  for (std::string& item : items) item = composed(trimmed(item));
  return quoted ? std::nullopt : std::optional(items);
}

std::string shown(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;  // Inside a UTF-8 character.
  return fmt::format("'{}{}'",
                     unicode_mapped(text.substr(0, size), UTF8PROC_COMPOSE | UTF8PROC_STRIPCC),
                     size < text.size() ? "…" : "");
}

std::string shown(const std::vector<std::string>& texts) {
  constexpr std::size_t most = 20;
  std::string list;
  for (std::size_t i = 0; i < std::min(texts.size(), most); ++i) {
    list += (i > 0 ? ", " : "") + shown(texts[i]);
  }
  return texts.size() > most ? fmt::format("{} and {} more", list, texts.size() - most) : list;
}

std::string line_list(const std::vector<Index>& lines) {
  constexpr int most_runs = 50;
  std::string list = lines.size() == 1 ? "line " : "lines ";
  std::size_t next = 0;
  for (int run = 0; run < most_runs && next < lines.size(); ++run) {
    const std::size_t first = next++;
    while (next < lines.size() && lines[next] == lines[next - 1] + 1) ++next;
    list += fmt::format("{}{}", run > 0 ? ", " : "", lines[first]);
    if (next - first > 1) {
      list += fmt::format("{}{}", next - first == 2 ? ", " : "-", lines[next - 1]);
    }
  }
  return next < lines.size() ? fmt::format("{} and {} more", list, lines.size() - next) : list;
}

}  // namespace kriga::table
