// The part of `Table` that finds times which lie in several columns.

#include <fmt/format.h>

#include <algorithm>

#include "kriga/error.hpp"
#include "table/table.hpp"

namespace kriga::table {
namespace {

/// As "Time" or "Uhrzeit", or "Sample time" beside "Sample date"; but not "Sunrise" or "Lap time".
bool is_clock_name(std::string_view key, std::string_view date_key) {
  constexpr auto words = std::to_array<std::string_view>(
      {"time", "hour", "clock", "hh:mm", "zeit", "uhrzeit", "heure", "hora", "ora", "tijd", "tid",
       "czas", "время", "时间", "時刻", "시간", "local time", "utc"});
  const std::string_view prefix = date_key.substr(0, date_key.rfind(' ') + 1);
  if (key.starts_with(prefix)) key.remove_prefix(prefix.size());
  return starts_with_word(key, words);
}

}  // namespace

bool Table::is_among(const std::vector<std::string>& names, std::size_t column) const {
  return std::ranges::any_of(names, [&](const std::string& one) {
    return folded(trimmed(one)) == columns_[column].key && find(one) == column;
  });
}

bool Table::has_whole_days(std::size_t column) const {
  return cells(column).times().has_whole_days() &&
         !(is_joined(column) && split_date_->parts[SplitDate::hour]);
}

std::optional<std::size_t> Table::clock_of(std::size_t column) const {
  if (kind(column) != ColumnKind::time || !has_whole_days(column)) return {};
  for (const auto& [date, clock] : options_.known.clocks) {
    if (find(date) != column) continue;
    if (clock.empty()) return {};
    if (const auto same = find(clock)) return same;
  }
  const std::vector<std::size_t> own =
      is_joined(column) ? split_date_->columns() : std::vector{column};
  for (const std::size_t other : {std::ranges::max(own) + 1, std::ranges::min(own) - 1}) {
    if (other < width() && kind(other) == ColumnKind::time &&
        spelling(other) == TimeSpelling::clock && 2 * filled(other) >= filled(column) &&
        !is_among(options_.excluded, other) &&
        (layout_.header_line == 0 || is_clock_name(columns_[other].key, columns_[column].key))) {
      return other;
    }
  }
  return {};
}

bool Table::is_date_wanted() const {
  const auto is_date = [](const std::string& name) { return folded(trimmed(name)) == joined_name; };
  return std::ranges::any_of(options_.expected, is_date) ||
         std::ranges::any_of(options_.where, is_date, &Condition::column);
}

/// Whether the split date's days end within a week, month after month.
bool Table::has_weekdays() const {
  const auto& parts = split_date_->parts;
  if (!parts[SplitDate::month] || !parts[SplitDate::day] || is_date_wanted()) return false;
  const auto [first_month, last_month] = cells(*parts[SplitDate::month]).whole_range();
  const auto [first_day, last_day] = cells(*parts[SplitDate::day]).whole_range();
  return first_month != last_month && first_day == 1 && last_day >= 5 && last_day <= 7;
}

/// As the model's table had it, or else among the columns that a fit may join.
void Table::find_split_date() {
  if (std::ranges::count(columns_, joined_name, &Surveyed::key) > 0) return;
  const auto known = options_.known.date_parts.find(std::string(joined_name));
  if (known != options_.known.date_parts.end() && is_date_wanted()) {
    SplitDate date;
    for (std::size_t k = 0; k < std::min(date.parts.size(), known->second.size()); ++k) {
      const std::string& part = known->second[k];
      if (part.empty() || (date.parts.at(k) = find(part))) continue;
      throw DataError(fmt::format("{} has no column '{}', nor {}, which was a part of the model's",
                                  name(), joined_name, shown(part)));
    }
    if (!date.parts[0]) return;
    date.has_short_years = columns_[*date.parts[0]].key == "yy";
    split_date_ = date;
  } else if (const auto& named = options_.joinable) {
    std::vector<std::string> keys(width());
    for (std::size_t j = 0; j < width(); ++j) {
      const bool is_free = named->empty() ? !is_among(options_.expected, j) : is_among(*named, j);
      if (is_free && !is_among(options_.excluded, j) && !is_among(options_.unjoinable, j) &&
          !is_among(options_.labels, j))
        keys[j] = columns_[j].key;
    }
    split_date_ = SplitDate::find(keys);
  }
  if (split_date_) add_column(std::string(joined_name));
}

/// Names only suggest a date. The parts stay apart unless every row bears it out, and also beside a
/// whole date, from which they were probably drawn.
void Table::settle_split_date() {
  if (!split_date_ || !options_.joinable || rows_ == 0) return;
  const std::size_t joined = width() - 1;
  bool has_other = false;
  for (std::size_t j = 0; j < joined && !is_date_wanted(); ++j) {
    const bool is_input = options_.joinable->empty() ? !is_among(options_.excluded, j)
                                                     : is_among(*options_.joinable, j);
    if (is_input && kind(j) == ColumnKind::time && spelling(j) != TimeSpelling::clock)
      has_other = true;
  }
  std::vector<std::string> parts;
  for (const std::size_t j : split_date_->columns()) parts.push_back(column_name(j));
  const Witness& stray = cells(joined).not_time();
  if (!has_other && filled(joined) > 0) {
    const std::string these = fmt::format("{}: {}", name(), shown(parts));
    if (stray) {
      options_.note(fmt::format("{} stay apart, since on line {} they give {}, which is no date",
                                these, stray.line, shown(stray.cell)));
    } else if (has_weekdays()) {
      options_.note(these +
                    " stay apart, since the days may be those of the week; --x date joins them");
    } else if (2 * filled(joined) < rows_) {
      throw DataError(fmt::format(
          "{} make a date in only {} of {} rows. Fill in their merged or empty cells, or give "
          "--keep-date-parts",
          these, filled(joined), rows_));
    } else {
      return options_.note(fmt::format(
          "{} are read as one time, '{}'; --keep-date-parts prevents this", these, joined_name));
    }
  }
  split_date_.reset();
  columns_.pop_back();
  for (const Condition& condition : options_.where) require(condition.column);
}

}  // namespace kriga::table
