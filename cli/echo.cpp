#include "echo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/time.hpp"
#include "kriga/error.hpp"

namespace kriga::cli {
namespace {

/// Of a cell that reads as a value. 12E3, +4915112345, 20240131, 2024-045 and 1:10 may be codes.
bool is_unmistakable(std::string_view cell, ColumnKind kind) {
  const auto count = [&](std::string_view marks) {
    return std::ranges::count_if(cell, [&](char c) { return marks.find(c) < marks.size(); });
  };
  if (kind == ColumnKind::time)
    return count("-/. ") >= 2 && cell.find(':') != 1 && cell.find(':') != 2;
  const std::size_t exponent = cell.find_first_of("eED");
  return !cell.starts_with('+') && (exponent > cell.size() || !table::is_digit(cell[exponent + 1]));
}

}  // namespace

Echo::Echo(const table::Table& table) {
  for (std::size_t j = 0; j < table.width(); ++j) {
    if (table.is_unnamed(j) && table.filled(j) == 0) continue;
    names_.push_back(table.column_name(j));
    columns_.push_back(repeated(table, j));
  }
}

/// A zone, or any unit but a percentage, would be lost with the text.
Echo::Repeated Echo::repeated(const table::Table& table, std::size_t position) try {
  const ColumnKind kind = table.kind_as_read(position);
  const std::string unit = table.cells(position).unit();
  // Its results are plain numbers, in which 7% is 7.
  const bool is_target =
      std::ranges::count(table.options().known_targets, table.column_name(position)) > 0;
  std::string (*spell)(double) = nullptr;
  if (kind == ColumnKind::time) {
    const TimeSpelling spelling = table.spelling(position);
    if (spelling == TimeSpelling::plain) spell = format_time;
    if (spelling == TimeSpelling::clock) spell = format_clock;
  } else if (kind != ColumnKind::label && (unit.empty() || (unit == "%" && is_target))) {
    spell = [](double value) { return fmt::format("{}", value); };
  } else if (kind != ColumnKind::label && unit == "%") {
    spell = [](double value) { return fmt::format("{}%", value); };
  }
  if (spell == nullptr) return {position};
  const bool may_be_codes = table.is_guessed(position) && !table.cells(position).has_fractions();
  return {position, table.reading(position, kind, [](const std::string&) {}).read, spell,
          may_be_codes ? std::optional(kind) : std::nullopt};
} catch (const DataError&) {
  return {position};
}

void Echo::write(table::Writer& writer, std::size_t k, std::string_view cell) const {
  const Repeated& column = columns_[k];
  if (writer.format() != table::Writer::Format::xlsx || !column.read) return writer.text(cell);
  constexpr std::size_t digits_kept = 15;  // By a spreadsheet. More are a serial number.
  const bool is_serial = cell.size() > digits_kept && std::ranges::all_of(cell, table::is_digit);
  const double value = column.read(cell);
  const bool is_value = std::isfinite(value) && !is_serial &&
                        (!column.guessed || is_unmistakable(cell, *column.guessed));
  is_value ? writer.value(column.spell(value)) : writer.text(cell);
}

void Echo::write(table::Writer& writer, const table::Record& row) const {
  for (std::size_t k = 0; k < columns_.size(); ++k) write(writer, k, cell(row, k));
}

}  // namespace kriga::cli
