#include "design/variation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/equal_rows.hpp"
#include "data/names.hpp"
#include "kriga/error.hpp"
#include "model/labels.hpp"
#include "numeric/statistics.hpp"

namespace kriga::design {
namespace {

Matrix as_choices(const std::vector<double>& values) {
  return Vector::Map(values.data(), std::ssize(values));
}

/// The values that stand in for gaps do not count.
Variation variation_in_rows(const Inputs& given, Index j, const Column& taken) {
  const Vector all = given.values.col(j);
  const std::vector<double> values = distinct(take_rows(all, where(!all.array().isNaN())));
  if (values.empty()) throw DataError(fmt::format("no row has '{}'; give its bounds", taken.name));
  if (taken.kind == ColumnKind::label || values.size() <= 2)
    return {taken.name, {j}, as_choices(values)};
  return {taken.name, {j}, {}, {.low = values.front(), .high = values.back()}};
}

Variation variation_within(const Factor& bound, const Inputs& given, Index j, const Column& taken) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("the bounds of '{}' {}", taken.name, why));
  };
  const std::vector<std::string>& labels = given.columns[j].labels;
  std::vector<double> values;
  if (!labels.empty()) {
    std::vector<std::string> names = bound.labels;
    for (std::size_t k = names.size(); k < bound.values.size(); ++k)
      names.push_back(fmt::format("{}", bound.values[k]));
    if (names.empty()) refuse("must list some of its labels");
    for (const std::string& name : names)
      values.push_back(static_cast<double>(choose("label", name, labels)));
  } else {
    values = bound.values;
    if (values.empty() && !bound.labels.empty()) refuse("must be numbers");
  }
  if (!as_choices(values).allFinite()) refuse("must be finite");
  if (!values.empty()) return {taken.name, {j}, as_choices(distinct(as_choices(values)))};

  if (!std::isfinite(bound.high - bound.low)) refuse("must be finite");
  if (bound.low > bound.high) refuse("are empty: the lower end comes first");
  if (bound.log && bound.low <= 0) refuse("must be above 0, to have logarithms");
  if (bound.step < 0 || !std::isfinite(bound.step)) refuse("need a step above 0");
  if (taken.kind != ColumnKind::label) return {taken.name, {j}, {}, bound};
  const Vector codes = variation_in_rows(given, j, taken).choices;
  const std::vector<Index> inside =
      where(codes.array() >= bound.low && codes.array() <= bound.high);
  if (inside.empty()) refuse("hold none of its values, which the model takes as labels");
  return {taken.name, {j}, take_rows(codes, inside)};
}

/// Among its sites. But a function's arguments are often called x and y, and each then has an index
/// of its own.
std::optional<Variation> variation_of_place(const Inputs& x, const std::vector<bool>& bounded) {
  const std::optional<Place> place = find_place(x.columns);
  if (!place || bounded[place->east] || bounded[place->north]) return std::nullopt;
  const Column& east = x.columns[place->east];
  if (!place->on_sphere && east.coordinate == Coordinate::none && east.name.size() == 1)
    return std::nullopt;
  const std::vector columns{std::min(place->east, place->north),
                            std::max(place->east, place->north)};
  const Matrix all = select_columns(x, columns).values;
  const Matrix sites = take_rows(all, group_equal_rows(all).first);
  return Variation{fmt::format("{}, {}", x.columns[columns[0]].name, x.columns[columns[1]].name),
                   columns, take_rows(sites, sorted_order(sites.col(0)))};
}

/// Whether the fit was given this column, and made no input of it.
bool was_set_aside(const Specification& fitted, const std::string& name) {
  const std::vector<Column>& inputs = fitted.schema.columns;
  return !name.empty() && position_of(inputs, name) == std::ssize(inputs) &&
         (std::ranges::count(fitted.schema.optional, name, &Column::name) > 0 ||
          std::ranges::count(fitted.notes, name, &Note::column) > 0);
}

}  // namespace

Matrix Variation::at(const Vector& shares) const {
  if (choices.size() > 0) {
    std::vector<Index> rows;
    for (const double share : shares)
      rows.push_back(static_cast<Index>(share * static_cast<double>(choices.rows())));
    return take_rows(choices, rows);
  }
  const auto rounded_down = [&](double value) {
    if (range.step == 0) return value;
    return range.low + range.step * std::floor((value - range.low) / range.step + 1e-12);
  };
  // Each step has the stretch that follows it.
  const double end = rounded_down(range.high) + range.step;
  return shares.unaryExpr([&](double share) {
    return rounded_down(range.log ? range.low * std::pow(end / range.low, share)
                                  : range.low + share * (end - range.low));
  });
}

std::vector<Variation> variations_of(const Model& model, const std::vector<Factor>& bounds) {
  const Observations& rows = model.specification().rows;
  const std::vector<Column> taken = columns_as_taken(model);
  const Inputs given = rows.given_inputs();
  std::vector<bool> bounded(taken.size());
  std::vector<Variation> by_column(taken.size());
  for (const Factor& bound : bounds) {
    if (was_set_aside(model.specification(), bound.name)) continue;
    const std::size_t j = choose("input", bound.name, names_of(taken));
    if (bounded[j]) throw UsageError(fmt::format("'{}' has bounds twice", bound.name));
    bounded[j] = true;
    by_column[j] = variation_within(bound, given, static_cast<Index>(j), taken[j]);
  }
  const std::optional<Variation> place = variation_of_place(rows.x, bounded);
  std::vector<Variation> all;
  for (Index j = 0; j < std::ssize(taken); ++j) {
    if (place && j == place->columns[1]) continue;
    all.push_back(place && j == place->columns[0] ? *place
                  : bounded[j]                    ? by_column[j]
                                                  : variation_in_rows(given, j, taken[j]));
  }
  return all;
}

}  // namespace kriga::design
