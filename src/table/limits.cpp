#include "table/limits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

void set_flag(Matrix& flags, const Matrix& like, Index row, Index target) {
  if (flags.size() == 0) flags.setZero(like.rows(), like.cols());
  flags(row, target) = 1;
}

void read_flags(Table& table, const std::string& name, const Matrix& y, Matrix& flags) {
  if (name.empty()) return;
  const std::size_t column = table.require(name);
  const Place place = table.place(column);
  Index i = 0;
  table.for_each_row([&](const Record& row) {
    const std::string_view cell = row.cells[column];
    const bool flagged = !is_absent(cell, table.options()) && is_flagged(cell, place, row.line);
    for (Index j = 0; flagged && j < y.cols(); ++j) {
      if (!std::isnan(y(i, j))) set_flag(flags, y, i, j);
    }
    ++i;
  });
}

}  // namespace

bool read_limits(Table& table, const Selection& selection, Observations& data) {
  Matrix& y = data.y.values;
  std::vector<std::pair<Index, std::size_t>> columns;
  for (Index j = 0; j < y.cols(); ++j) {
    const std::size_t column = table.require(data.y.names[j]);
    if (data.y.classes[j].empty() && table.cells(column).has_limits())
      columns.emplace_back(j, column);
  }
  Index i = 0;
  Index unnumbered = 0;
  Witness example;
  const auto read_row = [&](const Record& row) {
    for (const auto& [j, column] : columns) {
      const std::string_view cell = row.cells[column];
      if (std::isnan(y(i, j))) continue;  // The user named it as a mark for no value.
      if (const auto limit = read_limit(cell)) {
        set_flag(limit->at_most ? data.facts.at_most : data.facts.at_least, y, i, j);
      } else if (selection.floor && is_below_detection(cell)) {
        y(i, j) = *selection.floor;
        set_flag(data.facts.at_most, y, i, j);
        example.offer(row.line, cell);
        ++unnumbered;
      }
    }
    ++i;
  };
  if (!columns.empty()) table.for_each_row(read_row);
  if (selection.floor && example) {
    table.options().note(fmt::format("{}: read {} cell{} such as {} as at most the floor, {}",
                                     table.name(), unnumbered, unnumbered == 1 ? "" : "s",
                                     shown(example.cell), *selection.floor));
  }
  const bool has_low_cells = data.facts.at_most.size() > 0;
  read_flags(table, selection.facts.at_most, y, data.facts.at_most);
  read_flags(table, selection.facts.at_least, y, data.facts.at_least);
  return has_low_cells;
}

}  // namespace kriga::table
