#include "report/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/name_hints.hpp"
#include "data/stray_sites.hpp"
#include "model/labels.hpp"
#include "model/repeats.hpp"
#include "numeric/statistics.hpp"
#include "report/wording.hpp"

namespace kriga::report {
namespace {

Index level_count(const Inputs& x, Index column) {
  return std::ssize(distinct(x.values.col(column)));
}

/// The first column of numbers whose name has this hint, or −1.
Index hinted_column(const std::vector<Column>& columns, NameHint hint) {
  const auto found = std::ranges::find_if(columns, [&](const Column& column) {
    return column.kind == ColumnKind::number && hint_of(column.name) == hint;
  });
  return found == columns.end() ? -1 : found - columns.begin();
}

/// Degrees are drawn as a place even where the model took them for plain numbers.
std::optional<Place> place_to_draw(const std::vector<Column>& columns, const Matrix& x) {
  if (auto place = find_place(columns)) return place;
  const Index east = hinted_column(columns, NameHint::longitude);
  const Index north = hinted_column(columns, NameHint::latitude);
  if (east < 0 || north < 0 || x.col(north).cwiseAbs().maxCoeff() > 90 ||
      x.col(east).cwiseAbs().maxCoeff() > 360)
    return {};
  return Place{.east = east, .north = north, .on_sphere = true, .unit = "km"};
}

bool varies_within(const Inputs& x, Index column, const auto& first_row_beside) {
  for (Index i = 0; i < x.rows(); ++i) {
    if (x.values(i, column) != x.values(first_row_beside(i), column)) return true;
  }
  return false;
}

/// As the date of a survey that worked its way across the ground does.
bool goes_with_place(const Inputs& x, Index column, const Sites& sites) {
  const auto value = [&](Index site) { return x.values(sites.first_rows()[site], column); };
  const std::vector<Index> some = sites.some();
  return sites.size() > 1 && 2 * std::ranges::count_if(some, [&](Index site) {
                               return value(site) == value(sites.neighbors(site, 1).front().site);
                             }) > std::ssize(some);
}

void sort_inputs_beside_place(const Inputs& x, Layout& layout) {
  const Sites& sites = *layout.sites;
  const auto first_at_site = [&](Index row) { return sites.first_rows()[sites.of_row(row)]; };
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (layout.is_mapped(j)) continue;
    const Column& column = layout.columns[j];
    const bool is_label = column.kind == ColumnKind::label;
    const bool varies = varies_within(x, j, first_at_site);
    const bool is_layered = is_label || 10 * level_count(x, j) <= x.rows();
    const bool is_period = j == layout.time && (is_layered || column.kind == ColumnKind::time);
    // Of a time and what changes with it, such as the weather, only the time can be chosen.
    const bool is_held =
        varies ? j == layout.time || j == layout.place->depth || is_label || layout.time < 0
               : column.coordinate == Coordinate::depth ||
                     (is_period && !goes_with_place(x, j, sites));
    (is_held ? layout.held : layout.surveyed).push_back(j);
    if (is_label && !varies && level_count(x, j) == sites.size()) layout.site_label = j;
  }
}

void group_by_station(const Posterior& model, Layout& layout) {
  const Inputs& x = model.training_inputs();
  Grouping stations{"site"};
  for (const Index row : layout.sites->first_rows()) {
    const Index label = layout.site_label;
    const std::string name =
        label >= 0 ? value_text(x.columns[label], x.values(row, label)) : identifier_of(model, row);
    if (!name.empty()) layout.site_names.push_back(name);
    stations.groups.push_back({name.empty() ? location_text(x, *layout.place, row) : name, {}});
  }
  if (std::ssize(layout.site_names) < layout.sites->size()) layout.site_names.clear();
  for (Index i = 0; i < x.rows(); ++i) stations.groups[layout.sites->of_row(i)].rows.push_back(i);
  for (const Index j : {layout.place->depth, layout.time}) {
    if (std::ranges::count(layout.held, j) > 0 && level_count(x, j) >= 3) layout.along = j;
  }
  if (layout.along >= 0 && model.classes().size() <= 2)
    layout.groupings.push_back(std::move(stations));
}

Grouping grouping_by(const Inputs& x, Index column) {
  const Column& input = x.columns[column];
  std::map<double, std::vector<Index>> rows;
  for (Index i = 0; i < x.rows(); ++i) rows[x.values(i, column)].push_back(i);
  Grouping grouping{input.name, column};
  for (auto& [value, own] : rows) {
    const std::string text = value_text(input, value);
    grouping.groups.push_back(
        {input.kind == ColumnKind::label ? text : input.name + " " + text, std::move(own)});
  }
  return grouping;
}

/// As 1, 2, 3 do, which have nothing between them to map.
bool counts_groups(const Inputs& x, Index column) {
  const std::vector<double> values = distinct(x.values.col(column));
  return std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) ==
         values.end();
}

/// Curves pass through their rows if they follow a time, or if nothing else moves within a group.
void group_by_labels(const Inputs& x, Layout& layout) {
  constexpr Index most_numbered_groups = 8;
  std::vector<Index> labels;
  std::vector<Index> numbers;
  for (Index j = 0; j < x.values.cols(); ++j)
    (layout.columns[j].kind == ColumnKind::label ? labels : numbers).push_back(j);
  if (numbers.empty()) return;
  const Index along =
      layout.time >= 0 ? layout.time
                       : std::ranges::max(numbers, {}, [&](Index j) { return level_count(x, j); });
  std::erase(numbers, along);
  std::vector<Index> keys = labels;
  for (const Index j : numbers) {
    if (level_count(x, j) <= most_numbered_groups) keys.push_back(j);
  }
  if (keys.empty() || level_count(x, along) < 3) return;
  const std::vector<Index> firsts = first_equal_rows(x.values(Eigen::all, keys));
  if (keys.size() > 3 || std::ranges::any_of(numbers, [&](Index j) {
        return varies_within(x, j, [&](Index row) { return firsts[row]; });
      })) {
    if (layout.time < 0) return;
    keys = labels;
  }
  for (const Index j : keys) {
    const Index levels = level_count(x, j);
    if (levels > 1 && 2 * levels <= x.rows()) layout.groupings.push_back(grouping_by(x, j));
  }
  std::ranges::stable_sort(layout.groupings, {}, [](const Grouping& g) { return g.groups.size(); });
  if (layout.groupings.size() > 2)
    layout.groupings.erase(layout.groupings.begin() + 1, layout.groupings.end() - 1);
  if (!layout.groupings.empty()) layout.along = along;
}

}  // namespace

Layout::Layout(const Posterior& model) : columns(columns_as_taken(*model.models().front())) {
  const Inputs& x = model.training_inputs();
  const bool has_label = std::ranges::count(columns, ColumnKind::label, &Column::kind) > 0;
  const auto date = std::ranges::find(columns, ColumnKind::time, &Column::kind);
  time = date != columns.end() ? date - columns.begin() : hinted_column(columns, NameHint::time);
  is_series = columns.size() == 1 && !has_label;
  place = place_to_draw(columns, x.values);
  if (place) sites.emplace(x.values, *place);
  if (place && sites->extent() > 0) {
    plane = {place->east, place->north};
    strays = stray_rows(x.values, *place, *sites);
    sort_inputs_beside_place(x, *this);
    if (has_stations()) group_by_station(model, *this);
    return;
  }
  place.reset();
  sites.reset();
  if (model.classes().size() <= 2) group_by_labels(x, *this);
  if (columns.size() == 2 && !has_label && (groupings.empty() || !counts_groups(x, 1 - along)))
    plane = time == 1 ? std::array<Index, 2>{1, 0} : std::array<Index, 2>{0, 1};
}

bool Layout::has_stations() const {
  constexpr Index most_stations = 500;
  return sites && sites->size() <= most_stations && sites->rows() >= 3 * sites->size();
}

std::vector<double> labels_by_frequency(const Inputs& x, Index column) {
  std::map<double, Index> counts;
  for (const double label : x.values.col(column)) ++counts[label];
  std::vector<double> order = distinct(x.values.col(column));
  std::ranges::stable_sort(order, std::greater(), [&](double label) { return counts[label]; });
  return order;
}

Inputs typical_points(const Inputs& training, Index count) {
  Inputs points(Matrix(count, training.values.cols()), training.columns);
  for (Index j = 0; j < training.values.cols(); ++j) {
    Vector values = training.values.col(j);
    double* const middle = values.data() + values.size() / 2;
    std::nth_element(values.data(), middle, values.data() + values.size());
    const bool is_label = training.columns[j].kind == ColumnKind::label;
    points.values.col(j).setConstant(is_label ? labels_by_frequency(training, j).front() : *middle);
  }
  return points;
}

}  // namespace kriga::report
