#include "table/split_date.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cell/cell.hpp"
#include "cell/text.hpp"

namespace kriga::table {
namespace {

using PartWords = std::array<std::string_view, 6>;
constexpr auto languages = std::to_array<PartWords>(
    {{"|year|yr|yy|yyyy|", "|month|mon|mo|mm|mnth|", "|day|dy|dd|", "|hour|hr|hh|",
      "|minute|min|mn|mi|", "|second|sec|ss|"},
     {"|jahr|", "|monat|", "|tag|", "|stunde|", "|minute|min|", "|sekunde|"},
     {"|année|annee|", "|mois|", "|jour|", "|heure|", "|minute|min|", "|seconde|"},
     {"|año|ano|anno|", "|mes|mês|mese|", "|día|dia|giorno|", "|hora|ora|", "|minuto|min|",
      "|segundo|secondo|"}});
constexpr std::string_view day_of_year_words = "|doy|day of year|dayofyear|yday|jday|julian day|";

}  // namespace

std::optional<SplitDate> SplitDate::find(std::span<const std::string> keys) {
  const auto first_of = [&](std::string_view words) -> std::optional<std::size_t> {
    const auto key = std::ranges::find_if(keys, [&](auto& one) { return is_listed(words, one); });
    return key == keys.end() ? std::nullopt : std::optional<std::size_t>(key - keys.begin());
  };
  const auto* const language = std::ranges::find_if(
      languages, [&](const PartWords& words) { return first_of(words[year]).has_value(); });
  if (language == languages.end()) return {};
  const PartWords& part_words = *language;
  SplitDate date{{first_of(part_words[year]), first_of(part_words[month])}};
  auto& parts = date.parts;
  if (parts[month]) parts[day] = first_of(part_words[day]);
  if (const auto ordinal = first_of(day_of_year_words); ordinal && !parts[day])
    parts = {parts[year], std::nullopt, ordinal};
  if (!parts[month] && !parts[day]) return {};
  if (parts[day]) parts[hour] = first_of(part_words[hour]);
  // Elsewhere mm and min are as likely rain and a minimum.
  for (int k = minute; k <= second && parts[k - 1] && *parts[k - 1] + 1 < keys.size(); ++k) {
    const std::size_t next = *parts[k - 1] + 1;
    if (keys[next] == "mm"
            ? keys[next - 1] == "hh"
            : is_listed(part_words[k], keys[next]) && !(keys[next] == "min" && first_of("|max|")))
      parts[k] = next;
  }
  date.has_short_years = keys[*parts[year]] == "yy";
  return date;
}

std::vector<std::size_t> SplitDate::columns() const {
  std::vector<std::size_t> all;
  for (const auto& part : parts) {
    if (part) all.push_back(*part);
  }
  return all;
}

std::string SplitDate::text(std::span<const std::string_view> cells, const Options& options) const {
  std::string text;
  for (int k = year; k <= second; ++k) {
    if (!parts[k]) continue;
    const std::string_view cell = cells[*parts[k]];
    if (is_absent(cell, options) || is_placeholder(cell)) return "";
    double value = read_number(cell, DecimalMark::point);
    if (const auto named =
            k == month && std::isnan(value) ? read_time(std::string(cell) + " 2000") : std::nullopt)
      value = calendar_time(named->days[0]).month;
    if (k == year && has_short_years && value >= 0 && value < 100)
      value += value < 69 ? 2000 : 1900;
    if (k == year && !(value >= 1000 && value < 10'000 && value == std::floor(value)))
      return fmt::format("year {}", cell);
    if (k > year) text += " --T::"[k];
    const bool is_ordinal = k == day && !parts[month];
    // An hour that is no number may be a time of day.
    text += std::isnan(value) ? std::string(cell)
                              : std::string((value < 10) + (is_ordinal && value < 100), '0') +
                                    fmt::format("{}", value);
    if (k == hour && !parts[minute] && !std::isnan(value)) text += ":00";
  }
  return text;
}

}  // namespace kriga::table
