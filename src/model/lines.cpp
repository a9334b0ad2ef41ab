#include "model/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/names.hpp"
#include "kriga/error.hpp"
#include "model/beyond.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

constexpr Index fewest_line_points = 48;
constexpr Index most_line_points = 400;

/// Half by even steps and half by the values' ranks, which suits doses on a logarithmic scale too.
/// Where there is room, each value is a point, since a rough kernel has a corner there.
std::vector<double> line_points(const std::vector<double>& values, double low, double high,
                                Index count) {
  const Index half = count / 2;
  const auto gaps = std::ssize(values) - 1;
  const Vector even = Vector::LinSpaced(half, low, high);
  std::vector<double> points(even.begin(), even.end());
  const Index steps = gaps > 0 && gaps <= half ? half / gaps * gaps : half;
  for (Index k = 0; k < steps && gaps > 0; ++k) {
    const Index gap = k * gaps / steps;
    const double share = static_cast<double>(k * gaps % steps) / static_cast<double>(steps);
    points.push_back(values[gap] + share * (values[gap + 1] - values[gap]));
  }
  points.push_back(values.back());
  return distinct(Vector::Map(points.data(), std::ssize(points)));
}

/// Different points, with 0 in `column`: some of the rows and, if `between`, others whose inputs
/// are each from another row. Half of those lie at an edge, where the function is least known.
Matrix line_places(const Inputs& x, Index column, Index count, bool between) {
  Random random(0);
  std::vector<Index> rows = random.permutation(x.rows());
  rows.resize(std::min(x.rows(), between ? (count + 2) / 3 : count));
  Matrix places(between ? count : std::ssize(rows), x.values.cols());
  places.topRows(std::ssize(rows)) = take_rows(x.values, rows);
  for (Index j = 0; j < places.cols(); ++j) {
    const auto values = x.values.col(j);
    const std::array ends = {values.minCoeff(), values.maxCoeff()};
    for (Index i = std::ssize(rows); i < places.rows(); ++i) {
      const bool at_edge = i % 2 == 0 && x.columns[j].kind != ColumnKind::label;
      const auto pick = [&] { return values[static_cast<Index>(random.bits() % x.rows())]; };
      places(i, j) = at_edge && random.uniform() < 0.6 ? ends.at(random.bits() % 2) : pick();
    }
  }
  places.col(column).setZero();
  std::vector<Index> firsts = first_equal_rows(places);
  std::ranges::sort(firsts);
  firsts.erase(std::unique(firsts.begin(), firsts.end()), firsts.end());
  return take_rows(places, firsts);
}

}  // namespace

std::vector<MonotoneEffect> monotone_effects(const FitOptions& options,
                                             const std::vector<Column>& columns) {
  std::vector<MonotoneEffect> effects;
  for (const bool rises : {true, false}) {
    for (const std::string& name : rises ? options.increasing : options.decreasing) {
      const Index j = position_of(columns, name);
      if (j == std::ssize(columns)) {
        throw UsageError(fmt::format("'{}' is to have a monotone effect, and is no input{}", name,
                                     suggest(name, names_of(columns))));
      }
      if (columns[j].kind != ColumnKind::number && columns[j].kind != ColumnKind::time) {
        throw UsageError(fmt::format(
            "a monotone effect is of numbers or times, and '{}' holds {}", name,
            columns[j].kind == ColumnKind::label ? "labels" : "a part of a place on the globe"));
      }
      if (std::ranges::count(effects, j, &MonotoneEffect::column) > 0)
        throw UsageError(fmt::format("'{}' is named twice as increasing or decreasing", name));
      effects.push_back({j, rises});
    }
  }
  return effects;
}

Lines lines_along(const Specification& specification, MonotoneEffect effect, Index points,
                  bool beyond) {
  const Inputs& x = specification.rows.x;
  const Matrix places =
      line_places(x, effect.column, std::max<Index>(points / fewest_line_points, 1), beyond);
  const std::vector<double> values = distinct(x.values.col(effect.column));
  std::array ends = {values.front(), values.back()};
  if (beyond) ends = watched_ends(specification, effect.column);
  std::vector<double> steps =
      line_points(values, ends[0], ends[1],
                  std::clamp(points / places.rows(), fewest_line_points, most_line_points));
  if (!effect.rises) std::ranges::reverse(steps);

  const Index length = std::ssize(steps);
  Lines lines{Matrix(places.rows() * length, places.cols()), length};
  for (Index k = 0; k < places.rows(); ++k) {
    auto line = lines.points.middleRows(k * length, length);
    line.rowwise() = places.row(k);
    line.col(effect.column) = Vector::Map(steps.data(), length);
  }
  return lines;
}

}  // namespace kriga
