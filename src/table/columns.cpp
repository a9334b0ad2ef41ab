// The part of `Table` that finds columns and turns their cells into numbers.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "cell/cell.hpp"
#include "cell/target.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "numeric/threads.hpp"
#include "table/table.hpp"

namespace kriga::table {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();

auto from_row(CellReader read, std::size_t column) {
  return [read = std::move(read), column](const Record& row) { return read(row.cells[column]); };
}

/// The positions of two labels, the second not among the first `known`, that differ only in case,
/// spacing or a full stop. "AA" and "Aa" may be two genotypes, or one slip of the hand.
std::optional<std::array<std::size_t, 2>> find_twins(const std::vector<std::string>& labels,
                                                     std::size_t known) {
  ByText<std::size_t> spellings;
  for (std::size_t k = 0; k < labels.size() && labels.size() <= most_words_kept; ++k) {
    std::string key = folded(labels[k]);
    if (key.ends_with('.')) key.pop_back();
    const auto [first, added] = spellings.emplace(key, k);
    if (!added && k >= known && !key.empty()) return {{first->second, k}};
  }
  return {};
}

}  // namespace

bool Table::is_unnamed(std::size_t column) const {
  return layout_.header_line > 0 && column < layout_.header.size() &&
         layout_.header[column].empty();
}

bool Table::is_declared_labels(std::size_t column) const {
  return std::ranges::any_of(options_.labels,
                             [&](const std::string& label) { return require(label) == column; });
}

bool Table::is_fixed(std::size_t column) const {
  return std::ranges::any_of(matches_, [&](const Match& match) {
    return match.column() == column && match.fixes_column();
  });
}

ColumnKind Table::kind(std::size_t column) const {
  return is_declared_labels(column) ? ColumnKind::label : cells(column).kind(columns_[column].key);
}

ColumnKind Table::kind_as_read(std::size_t column) const {
  const bool is_text = column < source_.sheet().size() && !source_.sheet()[column].has_values;
  return columns_[column].read_as.value_or(
      is_text || cells(column).has_padded_numbers() ? ColumnKind::label : kind(column));
}

bool Table::is_guessed(std::size_t column) const {
  return !columns_[column].read_as && column >= source_.sheet().size();
}

std::optional<std::size_t> Table::find(std::string_view wanted) const {
  const auto only = [&](std::string Surveyed::*field,
                        const std::string& text) -> std::optional<std::size_t> {
    const auto first = std::ranges::find(columns_, text, field);
    if (first == columns_.end()) return {};
    const auto second = std::ranges::find(first + 1, columns_.end(), text, field);
    if (second == columns_.end()) return first - columns_.begin();
    throw DataError(fmt::format("{}, line {}: columns {} and {} are both named {}. Rename one",
                                name(), layout_.header_line, first - columns_.begin() + 1,
                                second - columns_.begin() + 1, shown(wanted)));
  };
  const auto exact = only(&Surveyed::name, composed(trimmed(wanted)));
  return exact ? exact : only(&Surveyed::key, folded(trimmed(wanted)));
}

std::size_t Table::require(std::string_view wanted) const {
  if (const auto column = find(wanted)) return *column;
  std::vector<std::string> names;
  for (const Surveyed& column : columns_) names.push_back(column.name);
  const bool wide = std::ranges::any_of(
      names, [](const std::string& text) { return text.find('\0') != std::string::npos; });
  throw DataError(fmt::format("{} has no column {}; it has {}{}", name(), shown(wanted),
                              shown(names), wide ? ". Try --encoding utf-16" : ""));
}

/// For a column in which every mark, as in 1.234, could be either kind.
std::optional<DecimalMark> Table::usual_mark(std::size_t column) const {
  const auto [point, comma] = proven_marks_;
  if (point != comma) return point ? DecimalMark::point : DecimalMark::comma;
  // Semicolons separate the cells just where a point would group thousands, and tabs may.
  const bool may_group = layout_.separator == ';' || options_.known.decimal_comma ||
                         (layout_.separator != ',' && cells(column).looks_grouped());
  if (!comma && !may_group && !cells(column).has_open_comma()) return DecimalMark::point;
  return {};
}

bool Table::has_decimal_comma() const {
  return options_.decimal ? options_.decimal == DecimalMark::comma
                          : proven_marks_[static_cast<int>(DecimalMark::comma)];
}

std::string Table::unit(std::size_t column) const {
  if (columns_[column].read_as == ColumnKind::label || column >= layout_.units.size()) return "";
  if (std::string own = cells(column).unit(); !own.empty()) return own;
  std::string_view text = layout_.units[column];
  if (text.size() > 2 && (text[0] == '[' || text[0] == '(') &&
      (text.back() == ']' || text.back() == ')')) {
    text = text.substr(1, text.size() - 2);
  }
  // Some files have a row of widths and types there, such as 14n.
  const bool is_unit = kind(column) == ColumnKind::number &&
                       (!read_quantity(text) || resembles_value(text)) && !is_missing(text) &&
                       !is_placeholder(text);
  return is_unit ? composed(text) : "";
}

void Table::check_unit(const Column& column, std::size_t position) const {
  const std::string own = unit(position);
  check_compass(place(position), column, own);
  const auto known = options_.known.units.find(column.name);
  if (filled(position) == 0) return;
  if (known != options_.known.units.end()) {
    check_same_unit(place(position), own, known->second, options_.note);
  } else if (std::ranges::count(options_.known_names, column.name) > 0) {
    check_same_unit(place(position), cells(position).unit(), "", options_.note);
  }
}

Place Table::place(std::size_t column) const {
  return {fmt::format("{}, column {}", name(), shown(column_name(column)))};
}

Survey::Reading Table::reading(std::size_t column, ColumnKind kind, const Note& note) const {
  Options own{.decimal = options_.decimal,
              .dates = options_.dates,
              .missing = options_.missing,
              .note = note};
  if (kind == ColumnKind::time) return cells(column).time_reader(place(column), own);
  if (has_sheet_point(column) && !cells(column).has_open_comma()) own.decimal = DecimalMark::point;
  return cells(column).number_reader(place(column), own, usual_mark(column));
}

Table::Reader Table::reader_of(Request& request, std::size_t position) const {
  Column& column = request.column;
  if (column.kind == ColumnKind::time) return time_reader_of(column.name, position);
  const bool is_kept = columns_[position].values.has_value();
  if (column.kind == ColumnKind::label) {
    if (is_kept && cells(position).words()) return {};
    return from_row(label_reader(column.labels), position);
  }
  check_unit(column, position);
  const auto [number, as_added] = reading(position, column.kind, options_.note);
  if (is_kept && as_added) return {};
  return from_row(request.measured ? measurement_reader(number, *request.measured) : number,
                  position);
}

Table::Reader Table::time_reader_of(const std::string& name, std::size_t position) const {
  const std::string column = place(position).column;
  const Survey::Reading days = reading(position, ColumnKind::time, options_.note);
  const Reader day = from_row(days.read, position);
  if (const auto conflict = spelling_conflict(options_.known, name, spelling(position));
      conflict && filled(position) > 0) {
    throw DataError(fmt::format("{}: {}", column, *conflict));
  }
  const auto clock = clock_of(position);
  const auto joined = options_.known.clocks.find(name);
  if (!clock && joined != options_.known.clocks.end() && !joined->second.empty() &&
      has_whole_days(position)) {
    options_.note(fmt::format("{} is read as midnight, for lack of a column {}", column,
                              shown(joined->second)));
  }
  if (!clock) return columns_[position].values && days.as_added ? Reader() : day;
  if (filled(*clock) > 0 &&
      (kind(*clock) != ColumnKind::time || spelling(*clock) != TimeSpelling::clock)) {
    throw DataError(
        fmt::format("{} must hold times of day, such as 18:00, since the model's {} includes them",
                    place(*clock).column, shown(name)));
  }
  cells(*clock).check_cells(place(*clock), ColumnKind::time);
  options_.note(
      fmt::format("{} is read with the time of day in {}", column, shown(column_name(*clock))));
  const Reader hour = from_row(reading(*clock, ColumnKind::time, options_.note).read, *clock);
  return [this, day, hour, clock](const Record& row) {
    return is_absent(row.cells[*clock], options_) ? absent : day(row) + hour(row);
  };
}

Table::Reader Table::checked_reader_of(Request& request, std::size_t position) const {
  if (!request.optional && !request.measured)
    cells(position).check_cells(place(position), request.column.kind);
  try {
    return reader_of(request, position);
  } catch (const DataError& error) {
    if (!request.optional) throw;
    options_.note(fmt::format("{}. Until then it counts as changed", error.what()));
    return from_row(unreadable, position);
  }
}

void Table::copy_kept(Request& request, std::size_t position) const {
  columns_[position].values->copy(rows_, request.values);
  if (request.column.kind != ColumnKind::label) return;
  const std::vector<std::string_view> words = *cells(position).words();
  std::vector<double> labels(words.size());
  std::ranges::transform(words, labels.begin(), label_reader(request.column.labels));
  for (double& value : std::span(request.values, rows_)) {
    if (!std::isnan(value)) value = labels[static_cast<std::size_t>(value)];
  }
}

std::vector<Index> Table::read(std::span<Request> requests) {
  std::vector<std::size_t> positions;
  std::vector<Reader> readers;
  std::vector<std::size_t> known_labels;
  for (Request& request : requests) {
    known_labels.push_back(request.column.labels.size());
    positions.push_back(require(request.column.name));
    columns_[positions.back()].read_as = request.column.kind;
    readers.push_back(checked_reader_of(request, positions.back()));
  }
  if (!footer_.doubtful.empty()) {
    throw DataError(fmt::format(
        "{}: {} may be totals and not data. {} if so, and give --footer 0 if not", name(),
        line_list(footer_.doubtful),
        footer_.doubtful_footer > 0 ? fmt::format("Give --footer {}", footer_.doubtful_footer)
                                    : "Take such rows out"));
  }
  std::vector<Index> lines = std::exchange(lines_, {});
  parallel_for(std::ssize(readers), [&](Index j) {
    if (!readers[j]) copy_kept(requests[j], positions[j]);
  });
  for (Surveyed& column : columns_) column.values.reset();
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
