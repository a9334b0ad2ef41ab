#include "table/row_name.hpp"

#include <algorithm>
#include <array>

#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

// As spreadsheets and statistics programs write them, folded and without full stops.
constexpr auto total_words = std::to_array<std::string_view>(
    {"total",    "totals",        "subtotal", "sum",    "summe",      "gesamt", "gesamtergebnis",
     "ergebnis", "zwischensumme", "totale",   "totaal", "eindtotaal", "somme",  "suma",
     "soma",     "summa",         "razem",    "итого",  "итог",       "всего",  "合计",
     "总计",     "合計",          "総計",     "합계",   "overall"});
constexpr auto statistic_words = std::to_array<std::string_view>({
    "mean",           "average",    "avg",        "median",       "count",     "stdev",
    "stddev",         "std dev",    "st dev",     "anzahl",       "std error", "variance",
    "minimum",        "maximum",    "mittelwert", "durchschnitt", "moyenne",   "promedio",
    "média",          "gemiddelde", "среднее",    "平均",         "평균",      "standard deviation",
    "standard error",
});
constexpr auto hint_words = std::to_array<std::string_view>(
    {"all", "n", "sd", "std", "se", "sem", "cv", "rsd", "var", "min", "max", "range", "media"});

bool is_among(const auto& words, std::string_view word) {
  return std::ranges::any_of(words,
                             [&](auto one) { return word.starts_with(one[0]) && one == word; });
}

std::optional<RowName> name_in(std::string_view cell, std::size_t column) {
  if (cell.size() > 60 || (starts_number(cell[0]) && is_digit(cell.back()))) return {};
  std::string key = folded(cell);
  std::string bare = key.substr(0, key.find('('));
  std::erase_if(bare, [](char c) { return c == '.' || c == ':' || c == '%'; });
  std::string_view name = trimmed(bare);
  if (name.starts_with("grand ")) name.remove_prefix(name.find(' ') + 1);

  const auto found = [&](RowName::Match match, bool is_total) {
    return RowName{match, is_total, column, std::move(key)};
  };
  if (is_among(total_words, name)) return found(RowName::Match::whole, true);
  if (is_among(statistic_words, name)) return found(RowName::Match::whole, false);
  if (is_among(hint_words, name)) return found(RowName::Match::hint, false);
  if (name.find(' ') == std::string_view::npos) return {};
  for (const auto word : {name.substr(0, name.find(' ')), name.substr(name.rfind(' ') + 1)}) {
    if (is_among(total_words, word)) return found(RowName::Match::part, true);
    if (is_among(statistic_words, word)) return found(RowName::Match::part, false);
  }
  return {};
}

}  // namespace

std::optional<RowName> name_of_row(const Record& record) {
  for (std::size_t j = 0, filled = 0; j < record.cells.size() && filled < 2; ++j) {
    if (record.cells[j].empty()) continue;
    if (auto name = name_in(record.cells[j], j)) return name;
    ++filled;
  }
  return {};
}

}  // namespace kriga::table
