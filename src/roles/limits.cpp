#include "roles/limits.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "kriga/error.hpp"

namespace kriga::table {
namespace {

struct Alike {
  std::string first;  ///< As it was typed.
  std::vector<double*> values;

  void add(std::string_view cell, double& value) {
    if (values.empty()) first = cell;
    values.push_back(&value);
  }
  void set_to_floor(const Table& table, double floor, bool are_blank, std::string_view how) const {
    for (double* const value : values) *value = floor;
    table.options().note(fmt::format("{}: read {} cell{} {} as {}the floor, {}", table.name(),
                                     values.size(), values.size() == 1 ? "" : "s",
                                     are_blank ? "with no value" : "such as " + shown(first), how,
                                     floor));
  }
};

Gap gap_of(std::string_view cell, const Options& options) {
  if (is_missing(cell) || !is_absent(cell, options)) return Gap::blank;
  const bool limit = cell.starts_with('<') || cell.starts_with("≤") || is_non_detect(cell);
  return limit ? Gap::limit : Gap::marked;
}

std::optional<Gap> weak_gap(const Table& table, const std::map<Gap, Alike>& gaps,
                            bool has_low_cells) {
  if (table.options().known.floored) return table.options().known.floored;
  if (has_low_cells || gaps.contains(Gap::limit)) return Gap::limit;
  if (gaps.size() <= 1) return gaps.empty() ? std::nullopt : std::optional(gaps.begin()->first);
  throw DataError(fmt::format(
      "{} has both blank cells and {} in its targets, and --floor may stand for either. Write "
      "those that were too weak to be measured as ND, and give --missing ND",
      table.name(), shown(gaps.at(Gap::marked).first)));
}

}  // namespace

void read_limits(Table& table, const Selection& selection, Observations& data) {
  Matrix& y = data.y.values;
  std::vector<std::size_t> targets;
  bool has_limits = false;
  for (const std::string& name : data.y.names)
    has_limits = table.cells(targets.emplace_back(table.require(name))).has_limits() || has_limits;
  std::vector<std::pair<std::size_t, Matrix*>> flags;
  if (const auto& name = selection.facts.at_most; !name.empty())
    flags.emplace_back(table.require(name), &data.facts.at_most);
  if (const auto& name = selection.facts.at_least; !name.empty())
    flags.emplace_back(table.require(name), &data.facts.at_least);
  if (!has_limits && !selection.floor && flags.empty()) return;

  std::vector<Place> places;
  for (const auto& flag : flags) places.push_back(table.place(flag.first));
  std::map<Gap, Alike> gaps;
  Alike unnumbered;
  bool has_low_cells = false;
  Index i = 0;
  const auto set = [&](Matrix& flagged, Index j) {
    if (flagged.size() == 0) flagged.setZero(y.rows(), y.cols());
    flagged(i, j) = 1;
  };
  table.for_each_row([&](const Record& row) {
    for (Index j = 0; j < y.cols(); ++j) {
      const std::string_view cell = row.cells[targets[j]];
      if (!data.y.classes[j].empty()) continue;
      if (std::isnan(y(i, j))) {
        if (selection.floor) gaps[gap_of(cell, table.options())].add(cell, y(i, j));
      } else if (const auto limit = read_limit(cell); limit || is_below_detection(cell)) {
        if (!limit) unnumbered.add(cell, y(i, j));
        has_low_cells = has_low_cells || !limit || limit->at_most;
        set(!limit || limit->at_most ? data.facts.at_most : data.facts.at_least, j);
      }
    }
    for (std::size_t k = 0; k < flags.size(); ++k) {
      const std::string_view cell = row.cells[flags[k].first];
      if (is_absent(cell, table.options()) || !is_flagged(cell, places[k], row.line)) continue;
      for (Index j = 0; j < y.cols(); ++j) {
        if (!std::isnan(y(i, j))) set(*flags[k].second, j);
      }
    }
    ++i;
  });

  if (!selection.floor) return;
  if (!unnumbered.values.empty())
    unnumbered.set_to_floor(table, *selection.floor, false, "at most ");
  data.floored = weak_gap(table, gaps, has_low_cells);
  for (const auto& [gap, cells] : gaps) {
    if (gap == data.floored || gap == Gap::limit)
      cells.set_to_floor(table, *selection.floor, gap == Gap::blank, "");
  }
}

}  // namespace kriga::table
