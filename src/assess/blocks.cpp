#include "assess/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "data/inputs.hpp"
#include "data/names.hpp"
#include "kernel/ellipse.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr double km_a_degree = 6371 * radians_a_degree;

std::vector<Index> columns_of_kinds(const Inputs& x, std::initializer_list<ColumnKind> kinds) {
  std::vector<Index> found;
  for (Index j = 0; j < std::ssize(x.columns); ++j) {
    if (std::ranges::count(kinds, x.columns[j].kind) > 0) found.push_back(j);
  }
  return found;
}

std::vector<Index> usual_columns(const Inputs& x, bool duration) {
  std::vector<Index> times = columns_of_kinds(x, {ColumnKind::time});
  std::vector<Index> place = columns_of_kinds(x, {ColumnKind::latitude, ColumnKind::longitude});
  std::vector<Index> numbers = columns_of_kinds(x, {ColumnKind::number});
  if (duration && times.empty()) {
    throw UsageError(
        "the block is a duration, and no input is a date; give a number in the inputs' own units");
  }
  if (times.size() == 1 && (duration || place.size() + numbers.size() == 0)) return times;
  if (!duration && !place.empty()) return place;
  if (const std::optional<Place> plane = find_place(x.columns); !duration && plane)
    return plane->columns();
  if (times.empty() && !numbers.empty() && numbers.size() <= 3) return numbers;
  throw UsageError(fmt::format("name the columns to cut into blocks, from {}{}",
                               list_some(names_of(x.columns)),
                               times.size() == 1 ? "; or give a duration, such as 30d" : ""));
}

std::vector<Index> block_columns(const Inputs& x, const Block& block) {
  if (block.columns.empty()) return usual_columns(x, block.duration);
  std::vector<Index> chosen;
  for (const std::string& name : block.columns) {
    chosen.push_back(static_cast<Index>(choose("input", name, names_of(x.columns))));
    const ColumnKind kind = x.columns[chosen.back()].kind;
    if (kind == ColumnKind::label)
      throw UsageError(fmt::format("'{}' holds labels, which make groups and not blocks", name));
    if (block.duration && kind != ColumnKind::time)
      throw UsageError(fmt::format("the block is a duration, and '{}' is no date", name));
  }
  return chosen;
}

/// From half a step before the first, so that no edge falls on a value of a grid or a calendar.
Vector from_origin(Vector values) {
  const std::vector<double> sorted = distinct(values);
  double step = sorted.size() > 1 ? sorted[1] - sorted[0] : 0;
  for (std::size_t k = 1; k < sorted.size(); ++k) step = std::min(step, sorted[k] - sorted[k - 1]);
  values.array() -= sorted.front() - step / 2;
  return values;
}

}  // namespace

Block parse_block(std::string_view size) {
  const Setting* setting = nullptr;
  ExpressionPointer term;
  try {  // It is written as a length is in a formula.
    if (size.find_first_of("(),") == std::string_view::npos) {
      term = parse_formula(fmt::format("rbf(length={})", size));
      setting = term->term.find("length");
    }
  } catch (const FormulaError&) {
    setting = nullptr;
  }
  if (setting == nullptr || setting->list || setting->numbers.size() != 1) {
    throw UsageError(fmt::format(
        "a block's size is a number above 0, or a duration such as 30d, 12h, 6mo or 1y, and is "
        "'{}'",
        size));
  }
  return {.size = setting->numbers.front().value, .duration = setting->numbers.front().duration};
}

std::vector<Index> blocks_of(const Inputs& x, const Block& block) {
  if (!(block.size > 0 && std::isfinite(block.size)))
    throw UsageError(fmt::format("a block's size must be above 0, and is {}", block.size));
  const std::vector<Index> columns = block_columns(x, block);
  const std::optional<Place> place = find_place(x.columns);
  Matrix cells(x.rows(), columns.size());
  for (Index k = 0; k < cells.cols(); ++k) {
    const ColumnKind kind = x.columns[columns[k]].kind;
    Eigen::ArrayXd along = from_origin(x.values.col(columns[k])) / block.size;
    if (kind == ColumnKind::latitude || kind == ColumnKind::longitude) along *= km_a_degree;
    if (kind == ColumnKind::longitude && place && place->is_among(columns)) {
      // Each band is cut at its own middle.
      const Eigen::ArrayXd latitude = x.values.col(place->north);
      const Eigen::ArrayXd bands = from_origin(latitude) * (km_a_degree / block.size);
      const Eigen::ArrayXd middle =
          latitude + (bands.floor() + 0.5 - bands) * (block.size / km_a_degree);
      along *= (radians_a_degree * middle).cos().max(0);
    }
    cells.col(k) = along.floor();
  }
  const auto cell_of = [&](Index i) {
    return std::vector(cells.row(i).begin(), cells.row(i).end());
  };
  std::map<std::vector<double>, Index> labels;
  for (Index i = 0; i < x.rows(); ++i) labels.emplace(cell_of(i), 0);
  for (Index count = 0; auto& [cell, label] : labels) label = count++;
  std::vector<Index> result(x.rows());
  for (Index i = 0; i < x.rows(); ++i) result[i] = labels[cell_of(i)];
  return result;
}

}  // namespace kriga
