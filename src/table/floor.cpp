#include "table/floor.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "kriga/error.hpp"
#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

Gap gap_of(std::string_view cell, const Options& options) {
  if (is_missing(cell) || !is_absent(cell, options)) return Gap::blank;
  const bool limit = cell.starts_with('<') || cell.starts_with("≤") || is_non_detect(cell);
  return limit ? Gap::limit : Gap::marked;
}

struct Gaps {
  std::string first;  ///< As it was typed.
  std::vector<double*> values;
};

}  // namespace

std::optional<Gap> apply_floor(Table& table, Targets& y, double floor, bool has_limits) {
  std::vector<std::size_t> columns;
  for (const std::string& name : y.names) columns.push_back(table.require(name));
  std::map<Gap, Gaps> gaps;
  Index i = 0;
  table.for_each_row([&](const Record& row) {
    for (Index j = 0; j < y.values.cols(); ++j) {
      if (!std::isnan(y.values(i, j)) || !y.classes[j].empty()) continue;
      const std::string_view cell = row.cells[columns[j]];
      Gaps& alike = gaps[gap_of(cell, table.options())];
      if (alike.values.empty()) alike.first = cell;
      alike.values.push_back(&y.values(i, j));
    }
    ++i;
  });

  std::optional<Gap> weak = table.options().known.floored;
  if (!weak && has_limits) weak = Gap::limit;
  if (!weak && !gaps.empty()) {
    if (gaps.size() > 1 && !gaps.contains(Gap::limit)) {
      throw DataError(fmt::format(
          "{} has both blank cells and {} in its targets, and --floor may stand for either. Write "
          "those that were too weak to be measured as ND, and give --missing ND",
          table.name(), shown(gaps[Gap::marked].first)));
    }
    weak = gaps.contains(Gap::limit) ? Gap::limit : gaps.begin()->first;
  }
  for (const auto& [gap, cells] : gaps) {
    if (gap != weak && gap != Gap::limit) continue;
    for (double* const value : cells.values) *value = floor;
    table.options().note(
        fmt::format("{}: read {} cell{} {} as the floor, {}", table.name(), cells.values.size(),
                    cells.values.size() == 1 ? "" : "s",
                    gap == Gap::blank ? "with no value" : "such as " + shown(cells.first), floor));
  }
  return weak;
}

}  // namespace kriga::table
