#include "data/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "data/names.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Past this, squared distances overflow.
constexpr double largest_input = 1e150;

void check_shape(const Inputs& x) {
  if (!x.columns.empty() && std::ssize(x.columns) != x.values.cols()) {
    throw DataError(
        fmt::format("the inputs have {} columns and {} names", x.values.cols(), x.columns.size()));
  }
  if (!x.lines.empty() && std::ssize(x.lines) != x.rows()) {
    throw DataError(fmt::format("the inputs have {} rows and {} lines", x.rows(), x.lines.size()));
  }
}

const char* fault_in(double value, const Column& column) {
  if (std::isnan(value)) return "is missing (NaN)";
  if (std::isinf(value)) return "is infinite";
  if (std::abs(value) > largest_input) return "is beyond the limit of 1e150";
  if (column.kind == ColumnKind::latitude && std::abs(value) > 90) {
    return "is a latitude beyond 90 degrees";
  }
  if (column.kind == ColumnKind::label &&
      (value < 0 || value >= static_cast<double>(column.labels.size()) ||
       value != std::floor(value))) {
    return "is not the position of a label";
  }
  return nullptr;
}

void check_column(const Inputs& x, Index j, const Column& column, bool may_be_missing) {
  const bool any_number = column.kind != ColumnKind::latitude && column.kind != ColumnKind::label;
  if (any_number && x.values.col(j).cwiseAbs().sum() <= largest_input) return;
  for (Index i = 0; i < x.rows(); ++i) {
    if (may_be_missing && std::isnan(x.values(i, j))) continue;
    if (const char* fault = fault_in(x.values(i, j), column)) {
      throw DataError(fmt::format("{}, column '{}' {}", row_name(x, i), column.name, fault));
    }
  }
}

const char* contents(ColumnKind kind) {
  return kind == ColumnKind::label ? "labels" : kind == ColumnKind::time ? "dates" : "numbers";
}

/// Rewrites positions in `given` as positions in `known`, which gains the labels that it lacks.
void recode(Eigen::Ref<Vector> codes, const std::vector<std::string>& given,
            std::vector<std::string>& known) {
  std::unordered_map<std::string, double> code_of;
  for (const std::string& label : known) code_of.emplace(label, code_of.size());
  for (double& code : codes) {
    if (std::isnan(code)) continue;
    const std::string& label = given[static_cast<std::size_t>(code)];
    const auto [entry, is_new] = code_of.try_emplace(label, known.size());
    if (is_new) known.push_back(label);
    code = entry->second;
  }
}

/// Makes column j of `x`, which was given as `given`, hold what its own `Column` says.
void convert(Inputs& x, Index j, const Column* given) {
  Column& column = x.columns[j];
  if (given != nullptr && x.rows() > 0 &&
      std::string_view(contents(given->kind)) != contents(column.kind)) {
    throw DataError(fmt::format("column '{}' holds {}, and the model was fitted on {}", column.name,
                                contents(given->kind), contents(column.kind)));
  }
  if (column.kind != ColumnKind::label) return;
  check_column(x, j, given != nullptr ? *given : column, true);
  if (given != nullptr) recode(x.values.col(j), given->labels, column.labels);
}

void check_columns(const Inputs& x, bool may_be_missing) {
  for (Index j = 0; j < x.values.cols(); ++j) check_column(x, j, x.columns[j], may_be_missing);
}

Inputs with_names(Inputs x) {
  check_shape(x);
  if (x.values.cols() == 0) throw DataError("the inputs have no columns");
  if (x.columns.empty()) x.columns = numbered_columns(x.values.cols());
  std::unordered_set<std::string_view> seen;
  for (const Column& column : x.columns) {
    if (!seen.insert(column.name).second)
      throw DataError(fmt::format("two columns are named '{}'", column.name));
  }
  return x;
}

std::vector<Index> locate(const Schema& schema, const Inputs& x) {
  std::vector<Index> sources(schema.columns.size());
  if (schema.named && !x.columns.empty()) {
    const std::vector<std::string> names = names_of(x.columns);
    std::ranges::transform(schema.columns, sources.begin(), [&](const Column& column) {
      const auto found = std::ranges::find(names, column.name);
      if (found == names.end()) {
        throw DataError(fmt::format("the model needs a column '{}', and the new points have {}",
                                    column.name, list_some(names)));
      }
      if (std::find(found + 1, names.end(), column.name) != names.end()) {
        throw DataError(fmt::format("two columns are named '{}'", column.name));
      }
      return found - names.begin();
    });
    return sources;
  }
  if (x.values.cols() == schema.given_width) return schema.positions;
  if (x.values.cols() != std::ssize(sources)) {
    throw DataError(fmt::format("the model has {} input columns, and the new points have {}",
                                schema.given_width, x.values.cols()));
  }
  std::iota(sources.begin(), sources.end(), 0);
  return sources;
}

}  // namespace

std::string row_name(const Inputs& x, Index row) {
  if (!x.lines.empty() && x.lines[row] >= 0) return fmt::format("line {}", x.lines[row]);
  return fmt::format("row {}", x.lines.empty() ? row : -1 - x.lines[row]);
}

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  return names;
}

Index position_of(const std::vector<Column>& columns, std::string_view name) {
  return std::ranges::find(columns, name, &Column::name) - columns.begin();
}

std::vector<Column> numbered_columns(Index count) {
  std::vector<Column> columns(count);
  for (Index j = 0; j < count; ++j) columns[j].name = fmt::format("x{}", j);
  return columns;
}

Inputs checked(Inputs x) {
  x = with_names(std::move(x));
  check_columns(x, false);
  return x;
}

Inputs checked_with_gaps(Inputs x) {
  x = with_names(std::move(x));
  check_columns(x, true);
  return x;
}

void refuse_empty_columns(const Inputs& x) {
  for (Index j = 0; j < x.values.cols() && x.rows() > 0; ++j) {
    if (!x.values.col(j).array().isNaN().all()) continue;
    throw DataError(fmt::format("column '{}' is missing (NaN) in every row",
                                (x.columns.empty() ? numbered_columns(j + 1) : x.columns)[j].name));
  }
}

std::vector<Index> impossible_rows(const Inputs& x) {
  std::vector<Index> rows;
  for (Index j = 0; j < x.values.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      const double value = x.values(i, j);
      if (std::isfinite(value) && fault_in(value, x.columns[j]) != nullptr) rows.push_back(i);
    }
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

std::vector<Index> where(const Eigen::ArrayX<bool>& flags) {
  std::vector<Index> positions;
  for (Index i = 0; i < flags.size(); ++i) {
    if (flags[i]) positions.push_back(i);
  }
  return positions;
}

Inputs select_rows(const Inputs& x, const std::vector<Index>& rows) {
  Inputs selected(take_rows(x.values, rows), x.columns);
  if (!x.lines.empty()) {
    for (const Index row : rows) selected.lines.push_back(x.lines[row]);
  }
  return selected;
}

Inputs select_columns(const Inputs& x, const std::vector<Index>& columns) {
  Inputs selected;
  selected.values.resize(x.rows(), std::ssize(columns));
  selected.lines = x.lines;
  for (Index j = 0; j < std::ssize(columns); ++j) {
    selected.values.col(j) = x.values.col(columns[j]);
    if (!x.columns.empty()) selected.columns.push_back(x.columns[columns[j]]);
  }
  return selected;
}

Inputs Schema::select(const Inputs& x) const {
  check_shape(x);
  Inputs matched = select_columns(x, locate(*this, x));
  const std::vector<Column> given = std::exchange(matched.columns, columns);
  for (Index j = 0; j < std::ssize(columns); ++j) {
    convert(matched, j, given.empty() ? nullptr : &given[j]);
  }
  return matched;
}

Inputs Schema::match(const Inputs& x) const {
  Inputs matched = select(x);
  check_columns(matched, false);
  return matched;
}

Inputs Schema::match_with_gaps(const Inputs& x) const {
  Inputs matched = select(x);
  check_columns(matched, true);
  return matched;
}

Inputs Schema::match_with_optional(const Inputs& x) const {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  Inputs table = match_with_gaps(x);
  const Index width = x.values.cols();
  table.values.conservativeResize(Eigen::NoChange, std::ssize(columns) + std::ssize(optional));
  for (std::size_t k = 0; k < optional.size(); ++k) {
    const Index source = named && !x.columns.empty() ? position_of(x.columns, optional[k].name)
                         : width == given_width      ? optional_positions[k]
                                                     : width;
    const Index j = std::ssize(table.columns);
    table.columns.push_back(optional[k]);
    table.values.col(j).setConstant(missing);
    if (source == width) continue;
    table.values.col(j) = x.values.col(source);
    if (!x.columns.empty()) convert(table, j, &x.columns[source]);
    for (double& value : table.values.col(j)) {
      if (std::isfinite(value) && fault_in(value, table.columns[j]) != nullptr) value = missing;
    }
  }
  return table;
}

Schema Schema::requiring(const std::vector<std::string>& names) const {
  Schema result = *this;
  for (const std::string& name : names) {
    const Index k = position_of(result.optional, name);
    if (k == std::ssize(result.optional)) continue;
    const Index position = result.optional_positions[k];
    const auto place = std::ranges::upper_bound(result.positions, position);
    result.columns.insert(result.columns.begin() + (place - result.positions.begin()),
                          result.optional[k]);
    result.positions.insert(place, position);
    result.optional.erase(result.optional.begin() + k);
    result.optional_positions.erase(result.optional_positions.begin() + k);
  }
  return result;
}

Schema schema_of(const Inputs& x) {
  Schema schema{.columns = x.columns.empty() ? numbered_columns(x.values.cols()) : x.columns,
                .named = !x.columns.empty(),
                .given_width = x.values.cols(),
                .positions = std::vector<Index>(x.values.cols())};
  std::iota(schema.positions.begin(), schema.positions.end(), 0);
  return schema;
}

Index find_time_column(const std::vector<Column>& columns) {
  const auto date = std::ranges::find(columns, ColumnKind::time, &Column::kind);
  if (date != columns.end()) return date - columns.begin();
  const auto is_number = [](const Column& column) { return column.kind != ColumnKind::label; };
  if (std::ranges::count_if(columns, is_number) != 1) return -1;
  return std::ranges::find_if(columns, is_number) - columns.begin();
}

std::array<double, 3> place_on_sphere(double latitude, double longitude) {
  constexpr double earth_radius = 6371.0088;
  constexpr double radians = std::numbers::pi / 180;
  const double from_axis = earth_radius * std::cos(latitude * radians);
  return {from_axis * std::cos(longitude * radians), from_axis * std::sin(longitude * radians),
          earth_radius * std::sin(latitude * radians)};
}

}  // namespace kriga
