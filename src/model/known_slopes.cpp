#include "model/known_slopes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>

#include "data/names.hpp"
#include "kriga/error.hpp"
#include "learn/scales.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

double spread_or_one(const Vector& values) {
  const double size = spread(values);
  return size > 0 ? size : 1;
}

}  // namespace

KnownSlopes checked_slopes(KnownSlopes slopes, const Inputs& x) {
  if (slopes.values.size() == 0) return {};
  const std::vector<std::string> names = names_of(x.columns);
  if (slopes.inputs.empty()) slopes.inputs = names;
  if (slopes.values.rows() != x.rows() || slopes.values.cols() != std::ssize(slopes.inputs)) {
    throw DataError(fmt::format(
        "y_gradient must be {} × {}, with a column an input and NaN where unknown, and is {} × {}",
        x.rows(), slopes.inputs.size(), slopes.values.rows(), slopes.values.cols()));
  }
  KnownSlopes known;
  std::vector<Index> kept;
  for (Index k = 0; k < slopes.values.cols(); ++k) {
    const std::string& name = slopes.inputs[k];
    const auto values = slopes.values.col(k).array();
    if (values.isNaN().all()) continue;
    const Index j = position_of(x.columns, name);
    if (j == x.values.cols()) {
      throw DataError(fmt::format("slopes are given along '{}', which is no input{}", name,
                                  suggest(name, names)));
    }
    if (x.columns[j].kind == ColumnKind::label)
      throw DataError(fmt::format("'{}' holds labels, along which there is no slope", name));
    if (std::ranges::count(known.inputs, name) > 0)
      throw DataError(fmt::format("slopes along '{}' are given twice", name));
    if (const std::vector<Index> wild = where(values.abs() > 1e70); !wild.empty()) {
      throw DataError(fmt::format("{}: the slope along '{}' is {}, beyond the limit of 1e70",
                                  row_name(x, wild.front()), name, values[wild.front()]));
    }
    known.inputs.push_back(name);
    kept.push_back(k);
  }
  if (!kept.empty()) known.values = slopes.values(Eigen::all, kept);
  return known;
}

void keep_slopes_of_inputs(Observations& rows) {
  KnownSlopes& slopes = rows.facts.y_gradient;
  for (Index k = 0; k < slopes.values.cols(); ++k) {
    if (position_of(rows.x.columns, slopes.inputs[k]) == rows.x.values.cols())
      slopes.values.col(k).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  slopes = checked_slopes(std::move(slopes), rows.x);
}

KnownSlopes named_like(KnownSlopes slopes, const Schema& schema, const Inputs& given) {
  if (!slopes.inputs.empty() || slopes.values.cols() != given.values.cols()) return slopes;
  if (schema.named && !given.columns.empty()) {
    slopes.inputs = names_of(given.columns);
    return slopes;
  }
  slopes.inputs = names_of(schema.columns);
  if (given.values.cols() > std::ssize(schema.columns))
    slopes.values = slopes.values(Eigen::all, schema.positions).eval();
  return slopes;
}

KnownSlopes stacked_slopes(const KnownSlopes& first, Index rows, const KnownSlopes& more,
                           Index added) {
  KnownSlopes all;
  all.inputs = first.inputs;
  std::vector<Index> places;
  for (const std::string& name : more.inputs) {
    places.push_back(std::ranges::find(all.inputs, name) - all.inputs.begin());
    if (places.back() == std::ssize(all.inputs)) all.inputs.push_back(name);
  }
  if (all.inputs.empty()) return all;
  all.values.setConstant(rows + added, std::ssize(all.inputs),
                         std::numeric_limits<double>::quiet_NaN());
  all.values.topLeftCorner(first.values.rows(), first.values.cols()) = first.values;
  all.values(Eigen::seqN(rows, more.values.rows()), places) = more.values;
  return all;
}

Direction direction_along(const Specification& specification, const MeanModel& mean,
                          const Matrix& x, Index column) {
  // A polynomial basis has exact central differences, and a wide step rounds least.
  const Expansion& expansion = specification.program()->expansion;
  const bool has_function = specification.recipe.gp.mean.callable() || !expansion.chains.empty();
  const double step =
      spread_or_one(specification.rows.x.values.col(column)) * (has_function ? 1e-5 : 1);
  Matrix ahead = x;
  Matrix behind = x;
  for (Index i = 0; i < x.rows(); ++i) {
    const double own = std::max(step, 1e-12 * std::abs(ahead(i, column)));
    ahead(i, column) += own;
    behind(i, column) -= own;
  }
  const Eigen::ArrayXd width = ahead.col(column) - behind.col(column);
  const auto difference = [&](const auto& of) -> Matrix {
    return Matrix(of(ahead) - of(behind)).array().colwise() / width;
  };
  return {{difference([&](const Matrix& at) { return expansion.apply(at); }),
           difference([&](const Matrix& at) { return mean.basis(at); })},
          difference([&](const Matrix& at) { return mean.known(at); })};
}

std::shared_ptr<const ObservedSlopes> observe_slopes(const Specification& specification,
                                                     const MeanModel& mean, const Dataset& data,
                                                     const Merging& merging) {
  const Observations& rows = specification.rows;
  const KnownSlopes& known = rows.facts.y_gradient;
  if (known.inputs.empty()) return nullptr;
  if (!data.readings.empty()) {
    throw UsageError(
        "observed slopes go with values that are measured with normal noise: not with counts, "
        "classes, Student's noise, limits or values at an end of the range");
  }
  // By the row of the data and the input, the user's row and column. A row that lacks an input has
  // no place at which its slopes would hold.
  std::map<std::pair<Index, Index>, std::pair<Index, Index>> cells;
  std::map<Index, std::pair<Direction, double>> along;
  const Vector gaps = rows.gap_shares();
  for (Index k = 0; k < known.values.cols(); ++k) {
    const Index j = position_of(rows.x.columns, known.inputs[k]);
    if (j == rows.x.values.cols()) continue;
    along[j] = {direction_along(specification, mean, rows.x.values, j),
                spread_or_one(rows.x.values.col(j))};
    for (const Index i : where(!known.values.col(k).array().isNaN())) {
      const Index row = merging.data_row(i);
      if (data.weight_of(row) > 0 && (gaps.size() == 0 || gaps[i] == 0))
        cells.try_emplace({row, j}, i, k);
    }
  }
  if (cells.empty()) return nullptr;

  const Scale scale(specification.response);
  const Index count = std::ssize(cells);
  ObservedSlopes slopes{{},
                        Matrix(count, data.x.cols()),
                        Matrix(count, data.basis.cols()),
                        Vector(count),
                        Vector(count)};
  for (Index s = 0; const auto& [place, cell] : cells) {
    const auto& [direction, width] = along[place.second];
    const auto [i, k] = cell;
    slopes.row.push_back(place.first);
    slopes.direction.row(s) = direction.rows.x.row(i);
    slopes.basis.row(s) = direction.rows.basis.row(i);
    slopes.value[s] = known.values(i, k) / scale.stretch(rows.y[i]) - direction.known_mean[i];
    slopes.unit[s++] = 1 / width / std::sqrt(data.weight_of(place.first));
  }
  Dataset sloped = data;
  sloped.slopes = std::make_shared<const ObservedSlopes>(slopes);
  const Scales scales = measure_scales(sloped, false);
  slopes.unit *=
      scales.explained ? spread_or_one(data.y) : std::max(spread(data.y), scales.variation);
  return std::make_shared<const ObservedSlopes>(std::move(slopes));
}

}  // namespace kriga
