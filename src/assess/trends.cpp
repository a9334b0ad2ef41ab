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
constexpr Index slope_stride = 53;
/// The same for a cycle's level, which is the average of so many phases at each time.
constexpr Index level_pairs = 16;
constexpr Index level_phases = 13;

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

/// What one of the terms that are added does over time.
struct Course {
  bool forgets = false;
  bool varies = false;  ///< Other than by repeating.
  double period = 0;
};

Course course_of(const Contrasts& member, Index node, Index time, double range) {
  Course course;
  for (const Index index : member.program().leaves_under(node)) {
    const Leaf& leaf = member.program().leaves[index];
    for (const Axis& axis : leaf.axes) {
      if (axis.column != time) continue;
      const double period = axis.period >= 0 ? member.theta()[axis.period] : 0;
      // An oscillator has no length, and loses its level in a part of a turn.
      const double memory = axis.length >= 0 ? member.theta()[axis.length] : period / 4;
      course.varies = course.varies || !leaf.family->is_periodic;
      course.forgets = course.forgets || (leaf.family->is_local && memory < passing_share * range);
      if (leaf.family->is_periodic) course.period = std::max(course.period, period);
    }
  }
  return course;
}

/// The rows, sorted by their labels.
std::vector<Index> order_by_labels(const Changes& changes) {
  const std::vector<Column>& columns = changes.model().specification().schema.columns;
  std::vector<Index> order(changes.inputs().rows());
  std::iota(order.begin(), order.end(), 0);
  for (Index j = std::ssize(columns) - 1; j >= 0; --j) {
    if (columns[j].kind != ColumnKind::label) continue;
    std::ranges::stable_sort(order, {}, [&](Index i) { return changes.inputs()(i, j); });
  }
  return order;
}

/// The points and weights of a least-squares slope over the record. Rows from all along `order` are
/// each taken at two times, either side of the middle, so that what does not change with time
/// cancels.
std::pair<Matrix, Vector> slope_design(const Changes& changes, Index time,
                                       const std::vector<Index>& order, Index pairs) {
  std::vector<Index> rows(pairs);
  Vector offsets(2 * pairs);
  for (Index k = 0; k < pairs; ++k) {
    rows[k] = order[(2 * k + 1) * std::ssize(order) / (2 * pairs)];
    offsets[k] =
        (static_cast<double>(k * slope_stride % pairs) + 0.5) / static_cast<double>(2 * pairs);
    offsets[pairs + k] = -offsets[k];
  }
  const double range = range_of(changes, time);
  Matrix x = take_rows(changes.inputs(), rows).replicate(2, 1);
  x.col(time) = changes.inputs().col(time).minCoeff() + range * (offsets.array() + 0.5);
  return {std::move(x), offsets / (offsets.squaredNorm() * range)};
}

Trend trend_over_time(const Changes& changes, Index time) {
  const Model& model = changes.model();
  const std::vector<Column>& columns = model.specification().schema.columns;
  const double range = range_of(changes, time);
  const std::vector<Index> order = order_by_labels(changes);
  const auto fine = slope_design(changes, time, order, slope_pairs);
  const auto coarse = slope_design(changes, time, order, level_pairs);
  const Query points = model.query_within({fine.first, columns});
  // A cycle that drifts or grows may take its level with it.
  const auto level_of = [&](Index node, double period) {
    Matrix x = coarse.first.replicate(level_phases, 1);
    for (Index i = 0; i < x.rows(); ++i) {
      const Index phase = i / coarse.first.rows() - level_phases / 2;
      x(i, time) += period * static_cast<double>(phase) / level_phases;
    }
    return Contrasts::Part{model.query_within({x, columns}).rows,
                           coarse.second.replicate(level_phases, 1) / level_phases,
                           {node}};
  };
  Normal slope = changes.mixed([&](const Contrasts& member) {
    std::vector<Contrasts::Part> parts{{points.rows, fine.second, {}, true}};
    for (const Summand& summand : member.program().summands()) {
      const Course course = course_of(member, summand.node, time, range);
      if (course.forgets) continue;
      if (course.period == 0) {
        parts.front().nodes.push_back(summand.node);
      } else if (course.varies) {
        parts.push_back(level_of(summand.node, course.period));
      }
    }
    return member.sum(parts);
  });
  slope.mean += fine.second.dot((points.known_mean.array() - points.known_mean[0]).matrix());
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
