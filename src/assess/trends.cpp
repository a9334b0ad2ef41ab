#include "assess/trends.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/time.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr double z95 = 1.959963984540054;
/// A term that forgets within this share of the record is weather, and no trend: it is a chance
/// part of the slope that the rows have, and widens the interval.
constexpr double passing_share = 0.2;
/// Pairs of times over which a slope is taken, and a stride through them that scatters them well.
constexpr Index slope_pairs = 128;
constexpr Index slope_stride = 49;

double range_of(const Changes& changes, Index column) {
  return changes.inputs().col(column).maxCoeff() - changes.inputs().col(column).minCoeff();
}

/// From a slope for each of the column's units, which for a time are days.
Trend trend_of(const Changes& changes, Index column, Normal slope) {
  const Column& input = changes.model().specification().schema.columns[column];
  const double range = range_of(changes, column);
  Trend trend{.input = input.name, .per = {}, .percent = changes.in_percent()};
  double units = 1;
  if (input.kind == ColumnKind::time) {
    std::tie(trend.per, units) = range > 180 ? std::pair("year", days_per_year)
                                 : range > 2 ? std::pair("day", 1.0)
                                             : std::pair("hour", 1.0 / 24);
  }
  const std::array<double, 3> told =
      changes.in_units_of_y({slope.mean * units, slope.variance * units * units}, range / units);
  std::tie(trend.slope, trend.lower, trend.upper) = std::tuple(told[0], told[1], told[2]);
  return trend;
}

/// The terms along a column that neither repeat nor soon forget.
std::vector<Index> lasting_terms(const Contrasts& member, Index column, double range) {
  const Program& program = member.program();
  std::vector<Index> nodes;
  for (const Summand& summand : program.summands()) {
    bool passes = false;
    for (const Index index : program.leaves_under(summand.node)) {
      const Leaf& leaf = program.leaves[index];
      for (const Axis& axis : leaf.axes) {
        const bool is_short = leaf.family->is_local && axis.length >= 0 &&
                              member.theta()[axis.length] < passing_share * range;
        passes = passes || (axis.column == column && (axis.period >= 0 || is_short));
      }
    }
    if (!passes) nodes.push_back(summand.node);
  }
  return nodes;
}

/// Rows in which each label has its share.
std::vector<Index> representative_rows(const Changes& changes) {
  const std::vector<Column>& columns = changes.model().specification().schema.columns;
  std::vector<Index> order(changes.inputs().rows());
  std::iota(order.begin(), order.end(), 0);
  for (Index j = std::ssize(columns) - 1; j >= 0; --j) {
    if (columns[j].kind != ColumnKind::label) continue;
    std::ranges::stable_sort(order, {}, [&](Index i) { return changes.inputs()(i, j); });
  }
  std::vector<Index> rows(slope_pairs);
  for (Index k = 0; k < slope_pairs; ++k)
    rows[k] = order[(2 * k + 1) * std::ssize(order) / (2 * slope_pairs)];
  return rows;
}

// The least-squares slope over the record. Each row is taken at two times, either side of the
// middle, so that whatever does not change with time cancels.
Trend trend_over_time(const Changes& changes, Index time) {
  const Model& model = changes.model();
  const double range = range_of(changes, time);
  Vector offsets(2 * slope_pairs);
  for (Index k = 0; k < slope_pairs; ++k) {
    offsets[k] = (static_cast<double>(k * slope_stride % slope_pairs) + 0.5) / (2 * slope_pairs);
    offsets[slope_pairs + k] = -offsets[k];
  }
  Matrix x = take_rows(changes.inputs(), representative_rows(changes)).replicate(2, 1);
  x.col(time) = changes.inputs().col(time).minCoeff() + range * (offsets.array() + 0.5);
  const Query points = model.query_within({x, model.specification().schema.columns});
  const Vector weights = offsets / (offsets.squaredNorm() * range);
  Normal slope = changes.mixed([&](const Contrasts& member) {
    return member.sum(points.rows, weights, lasting_terms(member, time, range), true);
  });
  slope.mean += weights.dot((points.known_mean.array() - points.known_mean[0]).matrix());
  return trend_of(changes, time, slope);
}

// A component is centred on the rows' average, so that a step from there shows its slope.
std::vector<Trend> trends_of_terms(const Changes& changes) {
  const Model& model = changes.model();
  const Program& program = *model.specification().program();
  const Inputs& x = model.specification().rows.x;
  const std::vector<Summand> summands = program.summands();
  std::vector<Trend> trends;
  for (std::size_t s = 0; s < summands.size(); ++s) {
    const std::vector<Index> leaves = program.leaves_under(summands[s].node);
    const Leaf& leaf = program.leaves[leaves.front()];
    if (leaves.size() > 1 || !leaf.family->is_line || leaf.axes.front().column >= x.values.cols()) {
      continue;
    }
    const Index count = std::ssize(leaf.axes);
    Rows rows{model.data().x.colwise().mean().replicate(count, 1),
              Matrix::Zero(count, model.data().basis.cols())};
    Vector steps(count);
    for (Index a = 0; a < count; ++a) {
      steps[a] = spread(x.values.col(leaf.axes[a].column));
      rows.x(a, leaf.axes[a].column) += steps[a];
    }
    const Moments rise = model.conditioned().components(rows)[s + 1];
    for (Index a = 0; a < count; ++a) {
      if (steps[a] == 0) continue;
      trends.push_back(
          trend_of(changes, leaf.axes[a].column,
                   {rise.mean[a] / steps[a], rise.variance[a] / (steps[a] * steps[a])}));
    }
  }
  // Two terms on one input share its slope in a way that the data cannot tell.
  const std::vector<Trend> all = trends;
  std::erase_if(trends, [&](const Trend& trend) {
    return std::ranges::count(all, trend.input, &Trend::input) > 1;
  });
  return trends;
}

std::vector<Trend> trends_of_lines(const Changes& changes,
                                   const std::vector<Estimate>& coefficients) {
  const Specification& specification = changes.model().specification();
  const Mean::Kind kind = specification.recipe.gp.mean.kind();
  if (kind == Mean::Kind::quadratic) return {};
  std::vector<Trend> trends;
  if (kind == Mean::Kind::linear) {
    for (auto slope = coefficients.begin() + 1; slope != coefficients.end(); ++slope) {
      if (!slope->learned) continue;
      trends.push_back(trend_of(changes, position_of(specification.schema.columns, slope->name),
                                {slope->value, std::pow((slope->upper - slope->value) / z95, 2)}));
    }
    return trends;
  }
  try {
    return trends_of_terms(changes);
  } catch (const UnsupportedError&) {  // The solver cannot take a sum apart.
    return {};
  }
}

}  // namespace

std::vector<Estimate> estimate_coefficients(const Model& model) {
  const MeanModel& mean = model.prepared().mean;
  const Vector beta = model.conditioned().coefficients();
  if (beta.size() == 0) return {};
  // The user's coefficients are linear in β, but for the offset in the first.
  const Vector values = mean.user_coefficients(beta);
  Matrix directions(values.size(), beta.size());
  for (Index j = 0; j < beta.size(); ++j) {
    directions.col(j) = mean.user_slopes(Vector::Unit(beta.size(), j));
  }
  const Vector reach =
      z95 * variances_along(model.conditioned(), model.data().x.row(0), directions).cwiseSqrt();
  std::vector<Estimate> estimates;
  for (std::string& name : mean.coefficient_names(model.specification().schema.columns)) {
    const Index j = std::ssize(estimates);
    estimates.push_back({std::move(name), values[j], !directions.row(j).isZero(0),
                         values[j] - reach[j], values[j] + reach[j]});
  }
  return estimates;
}

std::vector<Trend> find_trends(const Changes& changes, const std::vector<Estimate>& coefficients) {
  const Model& model = changes.model();
  const std::vector<Column>& columns = model.specification().schema.columns;
  const Index time = find_time_column(columns);
  std::vector<Trend> trends;
  if (time < 0 || columns.size() > 1) trends = trends_of_lines(changes, coefficients);
  const bool has_room = model.data().size() > model.data().basis.cols() + 1;
  if (time < 0 || !has_room || range_of(changes, time) == 0) return trends;
  std::erase_if(trends, [&](const Trend& trend) { return trend.input == columns[time].name; });
  trends.insert(trends.begin(), trend_over_time(changes, time));
  return trends;
}

}  // namespace kriga
