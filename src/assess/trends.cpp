#include "assess/trends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "data/name_hints.hpp"
#include "data/names.hpp"
#include "data/time.hpp"
#include "kernel/families/step.hpp"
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
/// Each label that has a course of its own needs some pairs, and so many are too costly.
constexpr Index least_pairs_a_label = 3;
constexpr Index most_courses = 64;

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
  const Normal rate{slope.mean * units, slope.variance * units * units};
  // Any steep slope crosses all of a bounded scale over the record, so there it is the tangent's.
  const double tangent = 1e-4 / (std::abs(rate.mean) + std::sqrt(rate.variance) + units / range);
  const std::array<double, 3> told =
      changes.in_units_of_y(rate, changes.is_bounded() ? tangent : range / units);
  std::tie(trend.slope, trend.lower, trend.upper) = std::tuple(told[0], told[1], told[2]);
  return trend;
}

/// What one of the terms that are added does over time.
struct Course {
  bool forgets = false;
  bool varies = false;  ///< Other than by repeating.
  double period = 0;
};

Course course_of(const Contrasts& member, Index node, Index time, const Vector& times) {
  Course course;
  for (const Index index : member.program().leaves_under(node)) {
    const Leaf& leaf = member.program().leaves[index];
    for (const Axis& axis : leaf.axes) {
      if (axis.column != time) continue;
      const double period = axis.period >= 0 ? member.theta()[axis.period] : 0;
      const Vector ends = axis.warp.apply(Eigen::Vector2d(times.minCoeff(), times.maxCoeff()));
      const double range = ends[1] - ends[0];
      double memory = axis.length >= 0 ? member.theta()[axis.length] : period / 4;
      // An oscillator has no length. It loses its level in a part of a turn, or else creeps back.
      if (axis.length < 0 && leaf.shape >= 0)
        memory = std::max(memory, period / (2 * std::numbers::pi * member.theta()[leaf.shape]));
      course.varies = course.varies || !leaf.family->is_periodic;
      course.forgets = course.forgets || (leaf.family->is_local && memory < passing_share * range);
      if (leaf.family->is_periodic) course.period = std::max(course.period, period);
    }
  }
  return course;
}

/// The axes of all terms that have this column.
std::vector<Axis> axes_on(const Program& program, Index column) {
  std::vector<Axis> axes;
  for (const Leaf& leaf : program.leaves) {
    for (const Axis& axis : leaf.axes) {
      if (axis.column == column) axes.push_back(axis);
    }
  }
  return axes;
}

/// The columns of labels that do more than shift a series, in any member.
std::vector<Index> labels_with_courses(const Changes& changes) {
  std::set<Index> labels;
  for (const Hyperparameters& member : changes.model().specification().members) {
    const Program& program = *member.program;
    for (const Summand& summand : program.summands()) {
      std::set<Index> used;
      for (const Index leaf : program.leaves_under(summand.node)) {
        for (const Axis& axis : program.leaves[leaf].axes) used.insert(axis.column);
      }
      if (used.contains(changes.time())) labels.merge(used);
    }
  }
  std::erase_if(labels, [&](Index j) {
    return j >= changes.inputs().cols() || changes.columns()[j].kind != ColumnKind::label;
  });
  return {labels.begin(), labels.end()};
}

using RowsByLabels = std::map<std::vector<double>, std::vector<Index>>;

RowsByLabels rows_by_course(const Changes& changes) {
  const std::vector<Index> labels = labels_with_courses(changes);
  RowsByLabels groups;
  std::vector<double> key(labels.size());
  for (Index i = 0; i < changes.inputs().rows(); ++i) {
    std::ranges::transform(labels, key.begin(), [&](Index j) { return changes.inputs()(i, j); });
    groups[key].push_back(i);
  }
  return groups;
}

/// A part of the record, in shares of its range.
struct Stretch {
  double middle = 0.5;
  double width = 1;
};

/// The points and weights of a least-squares slope over a stretch, averaged over the groups by
/// their shares of the rows. Rows from all through a group are each taken at two times, either side
/// of the middle, so that what does not change with time cancels.
std::pair<Matrix, Vector> slope_design(const Changes& changes, const RowsByLabels& groups,
                                       Index all_pairs, Stretch stretch) {
  const Index pairs = std::max(all_pairs / std::ssize(groups), least_pairs_a_label);
  Vector offsets(2 * pairs);
  for (Index k = 0; k < pairs; ++k) {
    offsets[k] =
        (static_cast<double>(k * slope_stride % pairs) + 0.5) / static_cast<double>(2 * pairs);
    offsets[pairs + k] = -offsets[k];
  }
  offsets *= stretch.width;
  const Index time = changes.time();
  const double range = range_of(changes, time);
  std::vector<Index> rows;
  Vector weights(offsets.size() * std::ssize(groups));
  for (const auto& [labels, own] : groups) {
    const double share =
        static_cast<double>(own.size()) / static_cast<double>(changes.inputs().rows());
    weights.segment(std::ssize(rows), offsets.size()) =
        share * offsets / (offsets.squaredNorm() * range);
    for (Index k = 0; k < offsets.size(); ++k)
      rows.push_back(own[(2 * (k % pairs) + 1) * std::ssize(own) / (2 * pairs)]);
  }
  Matrix x = take_rows(changes.inputs(), rows);
  x.col(time) = changes.inputs().col(time).minCoeff() +
                range * (offsets.replicate(std::ssize(groups), 1).array() + stretch.middle);
  return {std::move(x), std::move(weights)};
}

Trend trend_over_time(const Changes& changes, const RowsByLabels& groups, Stretch stretch = {}) {
  const Model& model = changes.model();
  const std::vector<Column>& columns = model.specification().schema.columns;
  const Index time = changes.time();
  const Vector times = changes.inputs().col(time);
  const auto fine = slope_design(changes, groups, slope_pairs, stretch);
  const auto coarse = slope_design(changes, groups, level_pairs, stretch);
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
      const Course course = course_of(member, summand.node, time, times);
      const Index leaf = member.program().nodes[summand.node].leaf;
      if (course.forgets || (leaf >= 0 && member.program().leaves[leaf].family->is_step)) continue;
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

/// A hump along a depth or a dose has a slope, which says nothing of it.
bool turns_back(const Changes& changes, const RowsByLabels& groups, const Trend& whole) {
  const Column& input = changes.columns()[changes.time()];
  if (input.kind == ColumnKind::time || hint_of(input.name) == NameHint::time) return false;
  constexpr double third = 1.0 / 3;
  const double first = trend_over_time(changes, groups, {third / 2, third}).slope;
  const double last = trend_over_time(changes, groups, {1 - third / 2, third}).slope;
  const double marked = std::max(-whole.lower, whole.upper) / 2;
  return std::min(first, last) < -marked && std::max(first, last) > marked;
}

// A line's variance is quadratic along it, and the second difference is that of its slope.
std::vector<Trend> trends_of_terms(const Changes& changes) {
  const Model& model = changes.model();
  const Program& program = *model.specification().program();
  if (!program.expansion.chains.empty()) return {};
  const std::vector<Summand> summands = program.summands();
  std::vector<Trend> trends;
  for (std::size_t s = 0; s < summands.size(); ++s) {
    const std::vector<Index> leaves = program.leaves_under(summands[s].node);
    const Leaf& leaf = program.leaves[leaves.front()];
    if (leaves.size() > 1 || !leaf.family->is_line) continue;
    std::vector<Index> own;  // Terms on one input share its slope.
    for (const Axis& axis : leaf.axes) {
      if (!axis.warp && axes_on(program, axis.column).size() == 1 &&
          range_of(changes, axis.column) > 0) {
        own.push_back(axis.column);
      }
    }
    if (own.empty()) continue;
    const Index count = std::ssize(own);
    Rows rows{model.data().x.colwise().mean().replicate(2 * count + 1, 1),
              Matrix::Zero(2 * count + 1, model.data().basis.cols())};
    for (Index a = 0; a < count; ++a) {
      rows.x(a, own[a]) += range_of(changes, own[a]);
      rows.x(count + a, own[a]) -= range_of(changes, own[a]);
    }
    const Moments at = model.conditioned().components(rows)[s + 1];
    for (Index a = 0; a < count; ++a) {
      const double step = range_of(changes, own[a]);
      const double bend = (at.variance[a] + at.variance[count + a]) / 2 - at.variance[2 * count];
      trends.push_back(trend_of(
          changes, own[a],
          {(at.mean[a] - at.mean[count + a]) / (2 * step), std::max(bend, 0.0) / (step * step)}));
    }
  }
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
  // The members of an automatic fit may give an input to other terms.
  if (!specification.recipe.gp.kernel || specification.recipe.gp.mean.callable()) return {};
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
  const Index time = changes.time();
  std::vector<Trend> trends;
  if (time < 0 || columns.size() > 1) trends = trends_of_lines(changes, coefficients);
  const bool has_room = model.data().size() > model.data().basis.cols() + 1;
  if (time < 0 || !has_room || range_of(changes, time) == 0) return trends;
  std::erase_if(trends, [&](const Trend& trend) { return trend.input == columns[time].name; });
  const std::vector<Axis> axes = axes_on(*model.specification().program(), time);
  if (std::ranges::any_of(axes, [](const Axis& axis) { return bool(axis.warp); })) return trends;
  const RowsByLabels groups = rows_by_course(changes);
  if (std::ssize(groups) > most_courses) return trends;
  if (const Trend whole = trend_over_time(changes, groups); !turns_back(changes, groups, whole))
    trends.insert(trends.begin(), whole);
  return trends;
}

std::vector<std::string> qualify_trends(const Changes& changes, const std::vector<Trend>& trends) {
  std::vector<std::string> notes;
  if (trends.empty()) return notes;
  if (changes.time() >= 0 && trends.front().input == changes.columns()[changes.time()].name) {
    if (!added_steps(*changes.model().specification().program()).empty())
      notes.push_back(fmt::format("the trend in {} leaves out the steps", trends.front().input));
    std::vector<std::string> names;
    for (const Index j : labels_with_courses(changes)) names.push_back(changes.columns()[j].name);
    if (!names.empty()) {
      notes.push_back(
          fmt::format("the trend in {} is an average over {}, and each may have its own",
                      trends.front().input, list_some(names)));
    }
  }
  if (changes.is_bounded())
    notes.emplace_back("a trend holds at the rows' average level, and flattens towards the bounds");
  return notes;
}

}  // namespace kriga
