// The part of `Table` that finds columns and turns their cells into numbers.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "kriga/error.hpp"
#include "table/cell.hpp"
#include "table/table.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();

std::function<double(std::string_view)> label_reader(std::vector<std::string>& labels) {
  std::unordered_map<std::string, std::size_t> positions;
  for (const std::string& label : labels) positions.emplace(label, positions.size());
  return [&labels, positions = std::move(positions)](std::string_view cell) mutable {
    const auto [entry, added] = positions.emplace(composed(cell), labels.size());
    if (added) labels.push_back(entry->first);
    return static_cast<double>(entry->second);
  };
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
  return is_declared_labels(column) ? ColumnKind::label : surveys_[column].kind();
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
  // Semicolons separate the cells just where a point would group thousands.
  if (!comma && layout_.separator != ';' && !surveys_[column].has_open_comma()) {
    return DecimalMark::point;
  }
  return {};
}

std::function<double(std::string_view)> Table::cell_reader(Column& column,
                                                           std::size_t position) const {
  if (column.kind == ColumnKind::label) return label_reader(column.labels);
  const std::string place = fmt::format("{}, column {}", name(), shown(names_[position]));
  const Survey& cells = surveys_[position];
  if (column.kind == ColumnKind::time) {
    const auto order = static_cast<std::size_t>(cells.date_order(place, options_));
    return [order](std::string_view cell) {
      const auto time = read_time(cell);
      return time ? time->days.at(order) : absent;
    };
  }
  const DecimalMark mark = cells.decimal_mark(place, options_, usual_mark(position));
  return [mark](std::string_view cell) { return read_number(cell, mark); };
}

std::vector<Index> Table::read(std::span<Column> columns, std::span<double* const> destinations) {
  std::vector<std::size_t> positions;
  std::vector<std::function<double(std::string_view)>> readers;
  std::vector<std::size_t> known_labels;
  for (Column& column : columns) {
    known_labels.push_back(column.labels.size());
    positions.push_back(require(column.name));
    readers.push_back(cell_reader(column, positions.back()));
  }
  std::vector<Index> lines;
  lines.reserve(rows_);
  for_each_row([&](const Record& row) {
    for (std::size_t j = 0; j < readers.size(); ++j) {
      const std::string_view cell = row.cells[positions[j]];
      destinations[j][lines.size()] = is_absent(cell) ? absent : readers[j](cell);
    }
    lines.push_back(row.line);
  });

  for (std::size_t j = 0; j < columns.size(); ++j) {
    const std::vector<std::string>& labels = columns[j].labels;
    const auto twins = find_twins(labels, known_labels[j]);
    if (!twins || is_declared_labels(positions[j])) continue;
    const auto [first, second] = *twins;
    const auto row = std::find(destinations[j], destinations[j] + rows_, second) - destinations[j];
    throw DataError(fmt::format(
        "{}, column {}, line {}: {} is nearly the label {}. Write them alike or, if they do "
        "differ, give --labels with the column's name",
        name(), shown(columns[j].name), lines[row], shown(labels[second]), shown(labels[first])));
  }
  return lines;
}

}  // namespace kriga::table
