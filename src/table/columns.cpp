// The part of `Table` that finds columns and turns their cells into numbers.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "kriga/error.hpp"
#include "numeric/threads.hpp"
#include "table/cell.hpp"
#include "table/table.hpp"
#include "table/target.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// As "Time" or "Uhrzeit", or "Sample time" beside "Sample date"; but not "Sunrise" or "Lap time".
bool is_clock_name(std::string_view key, std::string_view date_key) {
  constexpr auto words = std::to_array<std::string_view>(
      {"time", "hour", "clock", "hh:mm", "zeit", "uhrzeit", "heure", "hora", "ora", "tijd", "tid",
       "czas", "время", "时间", "時刻", "시간", "local time", "utc"});
  const std::string_view prefix = date_key.substr(0, date_key.rfind(' ') + 1);
  if (key.starts_with(prefix)) key.remove_prefix(prefix.size());
  return starts_with_word(key, words);
}

auto from_row(CellReader read, std::size_t column) {
  return [read = std::move(read), column](const Record& row) { return read(row.cells[column]); };
}

/// The positions of two labels, the second not among the first `known`, that differ only in case,
/// spacing or a full stop. "AA" and "Aa" may be two genotypes, or one slip of the hand.
std::optional<std::array<std::size_t, 2>> find_twins(const std::vector<std::string>& labels,
                                                     std::size_t known) {
  // More than this are identifiers, of which each stands alone anyway.
  constexpr std::size_t most_compared = 10'000;
  std::unordered_map<std::string, std::size_t> spellings;
  for (std::size_t k = 0; k < labels.size() && labels.size() <= most_compared; ++k) {
    std::string key = folded(labels[k]);
    if (key.ends_with('.')) key.pop_back();
    const auto [first, added] = spellings.emplace(key, k);
    if (!added && k >= known && !key.empty()) return {{first->second, k}};
  }
  return {};
}

}  // namespace

bool Table::is_unnamed(std::size_t column) const {
  return layout_.header_line > 0 && layout_.header[column].empty();
}

bool Table::is_declared_labels(std::size_t column) const {
  return std::ranges::any_of(options_.labels,
                             [&](const std::string& label) { return require(label) == column; });
}

ColumnKind Table::kind(std::size_t column) const {
  return is_declared_labels(column) ? ColumnKind::label : surveys_[column].kind(keys_[column]);
}

std::optional<std::size_t> Table::find(std::string_view wanted) const {
  const auto only = [&](const std::vector<std::string>& names,
                        const std::string& text) -> std::optional<std::size_t> {
    const auto first = std::ranges::find(names, text);
    if (first == names.end()) return {};
    const auto second = std::find(first + 1, names.end(), text);
    if (second == names.end()) return first - names.begin();
    throw DataError(fmt::format("{}, line {}: columns {} and {} are both named {}. Rename one",
                                name(), layout_.header_line, first - names.begin() + 1,
                                second - names.begin() + 1, shown(wanted)));
  };
  const auto exact = only(names_, composed(trimmed(wanted)));
  return exact ? exact : only(keys_, folded(trimmed(wanted)));
}

std::size_t Table::require(std::string_view wanted) const {
  if (const auto column = find(wanted)) return *column;
  const bool wide = std::ranges::any_of(
      names_, [](const std::string& text) { return text.find('\0') != std::string::npos; });
  throw DataError(fmt::format("{} has no column {}; it has {}{}", name(), shown(wanted),
                              shown(names_), wide ? ". Try --encoding utf-16" : ""));
}

/// For a column in which every mark, as in 1.234, could be either kind.
std::optional<DecimalMark> Table::usual_mark(std::size_t column) const {
  const auto [point, comma] = proven_marks_;
  if (point != comma) return point ? DecimalMark::point : DecimalMark::comma;
  // Semicolons separate the cells just where a point would group thousands, and tabs may.
  const Survey& cells = surveys_[column];
  const bool may_group = layout_.separator == ';' || options_.known.decimal_comma ||
                         (layout_.separator != ',' && cells.looks_grouped());
  if (!comma && !may_group && !cells.has_open_comma()) return DecimalMark::point;
  return {};
}

bool Table::has_decimal_comma() const {
  return options_.decimal ? options_.decimal == DecimalMark::comma
                          : proven_marks_[static_cast<int>(DecimalMark::comma)];
}

std::string Table::unit(std::size_t column) const {
  std::string_view text = layout_.units[column];
  if (text.size() > 2 && (text[0] == '[' || text[0] == '(') &&
      (text.back() == ']' || text.back() == ')')) {
    text = text.substr(1, text.size() - 2);
  }
  // Some files have a row of widths and types there, such as 14n.
  const bool is_unit = kind(column) == ColumnKind::number && glued_suffix(text).empty() &&
                       !is_missing(text) && !is_placeholder(text);
  return is_unit ? composed(text) : "";
}

void Table::check_unit(const std::string& name, std::size_t position) const {
  const auto known = options_.known.units.find(name);
  const std::string own = unit(position);
  if (known == options_.known.units.end() || own.empty() || own == known->second) return;
  throw DataError(fmt::format(
      "{} is in {}, and the model's in {}. Convert it or, if they are the same, write them alike",
      place(position).column, shown(own), shown(known->second)));
}

std::optional<std::size_t> Table::clock_of(std::size_t column) const {
  if (kind(column) != ColumnKind::time || !has_whole_days(column)) return {};
  for (const auto& [date, clock] : options_.known.clocks) {
    if (find(date) == column) return clock.empty() ? std::nullopt : find(clock);
  }
  for (const std::size_t other : {column + 1, column - 1}) {
    const auto is_other = [&](const std::string& name) { return find(name) == other; };
    if (other < width() && kind(other) == ColumnKind::time &&
        spelling(other) == TimeSpelling::clock && 2 * filled(other) >= filled(column) &&
        std::ranges::none_of(options_.excluded, is_other) &&
        (layout_.header_line == 0 || is_clock_name(keys_[other], keys_[column]))) {
      return other;
    }
  }
  return {};
}

Place Table::place(std::size_t column) const {
  return {fmt::format("{}, column {}", name(), shown(names_[column]))};
}

Table::Reader Table::reader_of(Request& request, std::size_t position) const {
  Column& column = request.column;
  if (column.kind == ColumnKind::label) return from_row(label_reader(column.labels), position);
  const Survey& cells = surveys_[position];
  const Place where = place(position);
  const bool is_kept = !values_.empty() && std::ssize(values_[position]) == rows_;
  if (column.kind != ColumnKind::time) {
    check_unit(column.name, position);
    const auto [number, as_added] = cells.number_reader(where, options_, usual_mark(position));
    if (is_kept && as_added) return {};
    return from_row(request.measured ? measurement_reader(number, *request.measured) : number,
                    position);
  }
  const Survey::Reading days = cells.time_reader(where, options_);
  const Reader day = from_row(days.read, position);
  if (const auto conflict = spelling_conflict(options_.known, column.name, spelling(position));
      conflict && cells.filled() > 0) {
    throw DataError(fmt::format("{}: {}", where.column, *conflict));
  }
  const auto clock = clock_of(position);
  const auto joined = options_.known.clocks.find(column.name);
  if (!clock && joined != options_.known.clocks.end() && !joined->second.empty() &&
      has_whole_days(position)) {
    options_.note(fmt::format("{} is read as midnight, for lack of a column {}", where.column,
                              shown(joined->second)));
  }
  if (!clock) return is_kept && days.as_added ? Reader() : day;
  if (filled(*clock) > 0 &&
      (kind(*clock) != ColumnKind::time || spelling(*clock) != TimeSpelling::clock)) {
    throw DataError(fmt::format("{} must hold times of day, such as 18:00, as the model's did",
                                place(*clock).column));
  }
  surveys_[*clock].check_cells(place(*clock), ColumnKind::time);
  options_.note(
      fmt::format("{} is read with the time of day in {}", where.column, shown(names_[*clock])));
  const Reader hour = from_row(surveys_[*clock].time_reader(place(*clock), options_).read, *clock);
  return [this, day, hour, clock](const Record& row) {
    return is_absent(row.cells[*clock], options_) ? absent : day(row) + hour(row);
  };
}

Table::Reader Table::checked_reader_of(Request& request, std::size_t position) const {
  if (!request.optional && !request.measured)
    surveys_[position].check_cells(place(position), request.column.kind);
  try {
    return reader_of(request, position);
  } catch (const DataError& error) {
    if (!request.optional) throw;
    options_.note(fmt::format("{}. Until then it counts as changed", error.what()));
    return from_row(unreadable, position);
  }
}

void Table::check_footer() const {
  if (footer_.doubtful.empty()) return;
  throw DataError(fmt::format(
      "{}: {} may be totals and not data. {} if so, and give --footer 0 if not", name(),
      line_list(footer_.doubtful),
      footer_.doubtful_footer > 0 ? fmt::format("Give --footer {}", footer_.doubtful_footer)
                                  : "Take such rows out"));
}

std::vector<Index> Table::read(std::span<Request> requests) {
  std::vector<std::size_t> positions;
  std::vector<Reader> readers;
  std::vector<std::size_t> known_labels;
  for (Request& request : requests) {
    known_labels.push_back(request.column.labels.size());
    positions.push_back(require(request.column.name));
    readers.push_back(checked_reader_of(request, positions.back()));
  }
  check_footer();
  std::vector<Index> lines = std::exchange(lines_, {});
  parallel_for(std::ssize(readers), [&](Index j) {
    if (!readers[j]) std::ranges::copy(values_[positions[j]], requests[j].values);
  });
  values_.clear();
  if (lines.empty() || std::ranges::any_of(readers, &Reader::operator bool)) {
    lines.clear();
    for_each_row([&](const Record& row) {
      for (std::size_t j = 0; j < readers.size(); ++j) {
        if (!readers[j]) continue;
        requests[j].values[lines.size()] =
            is_absent(row.cells[positions[j]], options_) ? absent : readers[j](row);
      }
      lines.push_back(row.line);
    });
  }

  for (std::size_t j = 0; j < requests.size(); ++j) {
    const auto& [column, values, optional, measured] = requests[j];
    const std::vector<std::string>& labels = column.labels;
    const auto twins = find_twins(labels, known_labels[j]);
    if (!twins || optional || is_declared_labels(positions[j])) continue;
    const auto [first, second] = *twins;
    const auto row = std::find(values, values + rows_, second) - values;
    refuse_twin(place(positions[j]), {lines[row], labels[second]}, labels[first]);
  }
  return lines;
}

}  // namespace kriga::table
