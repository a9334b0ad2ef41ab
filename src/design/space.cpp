#include "design/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "data/inputs.hpp"
#include "design/policy.hpp"
#include "design/polytope.hpp"
#include "kriga/error.hpp"

namespace kriga::design {
namespace {

void complete(Factor& factor) {
  const auto refuse = [&](const std::string& why) {
    throw UsageError(fmt::format("'{}' {}", factor.name, why));
  };
  if (std::ssize(factor.labels) > policy::most_labels)
    refuse(fmt::format("has {} labels, and {} is the most", factor.labels.size(),
                       policy::most_labels));
  for (const std::string& label : factor.labels) {
    if (std::ranges::count(factor.labels, label) > 1) refuse(fmt::format("has '{}' twice", label));
  }
  if (!factor.labels.empty()) return;
  if (std::vector<double>& values = factor.values; !values.empty()) {
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      refuse("needs finite values");
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    factor.low = values.front();
    factor.high = values.back();
  }
  const std::string ends = fmt::format("from {} to {}", factor.low, factor.high);
  if (!std::isfinite(factor.high - factor.low)) refuse("needs finite ends, and goes " + ends);
  if (!(factor.step >= 0) || std::isinf(factor.step)) refuse("needs a step above 0");
  if (factor.low > factor.high ||
      (factor.low == factor.high && factor.values.empty() && factor.step == 0))
    refuse(fmt::format("has an empty range, {}; to hold it at one value, list that value", ends));
  if (factor.log && factor.low <= 0) refuse("needs ends above 0 for a log scale, and goes " + ends);
}

/// A factor with one value still needs a scale for runs at other values.
double width_of(const Factor& factor) {
  if (factor.high > factor.low) return factor.high - factor.low;
  return factor.low != 0 ? std::abs(factor.low) : 1;
}

/// Takes away what rounding adds to 3 × 0.1.
double tidied(double value) { return std::stod(fmt::format("{:.15g}", value)); }

}  // namespace

Space::Space(std::vector<Factor> factors, std::vector<Column> columns,
             std::vector<Relation> constraints)
    : factors_(std::move(factors)),
      columns_(std::move(columns)),
      constraints_(std::move(constraints)) {
  for (Index j = 0; j < size(); ++j) {
    complete(factors_[j]);
    first_features_.push_back(first_features_.back() +
                              (is_label(j) ? std::ssize(columns_[j].labels) : 1));
  }
  for (auto& [weights, range, text] : constraints_) {
    for (Index j = 0; j < size(); ++j) {
      if (weights[j] == 0) continue;
      if (is_label(j)) {
        throw UsageError(fmt::format("the requirement '{}' needs numbers, and '{}' holds labels",
                                     text, factors_[j].name));
      }
      range = {range.low - weights[j] * factors_[j].low, range.high - weights[j] * factors_[j].low};
      weights[j] *= width_of(factors_[j]);
    }
    const double length = weights.norm();
    weights /= length;
    range = {range.low / length, range.high / length};
  }
}

double Space::levels(Index j) const {
  const Factor& factor = factors_[j];
  if (is_label(j)) return static_cast<double>(factor.labels.size());
  if (!factor.values.empty()) return static_cast<double>(factor.values.size());
  if (factor.step == 0) return std::numeric_limits<double>::infinity();
  return std::floor((factor.high - factor.low) / factor.step + 1e-9) + 1;
}

double Space::to_unit(Index j, double value) const {
  const Factor& factor = factors_[j];
  if (is_label(j)) return value;
  return factor.log ? std::log(value / factor.low) / std::log1p(width_of(factor) / factor.low)
                    : (value - factor.low) / width_of(factor);
}

double Space::from_unit(Index j, double unit) const {
  const Factor& factor = factors_[j];
  if (is_label(j)) return unit;
  if (unit == 1) return factor.low < factor.high ? factor.high : factor.low + width_of(factor);
  return factor.log ? factor.low * std::exp(unit * std::log1p(width_of(factor) / factor.low))
                    : factor.low + unit * width_of(factor);
}

double Space::level_at(Index j, double unit) const {
  const Factor& factor = factors_[j];
  const double value = from_unit(j, unit);
  if (is_label(j)) return value;
  const std::vector<double>& values = factor.values;
  if (values.empty()) return (value - factor.low) / factor.step;
  if (values.size() == 1) return unit;
  const auto above = std::upper_bound(values.begin() + 1, values.end() - 1, value);
  return static_cast<double>(above - values.begin()) - (*above - value) / (*above - *(above - 1));
}

double Space::unit_at(Index j, double level) const {
  const Factor& factor = factors_[j];
  level = std::clamp(level, 0.0, levels(j) - 1);
  if (is_label(j)) return level;
  return to_unit(j, factor.values.empty() ? factor.low + level * factor.step
                                          : factor.values[std::lround(level)]);
}

Matrix Space::points_of(const Inputs& settings) const {
  Matrix points(settings.rows(), size());
  for (Index j = 0; j < size(); ++j) {
    for (Index i = 0; i < points.rows(); ++i) {
      points(i, j) = to_unit(j, settings.values(i, j));
      if (std::isfinite(points(i, j))) continue;
      throw DataError(fmt::format("{}: '{}' is {}, which its scale cannot take",
                                  row_name(settings, i), factors_[j].name, settings.values(i, j)));
    }
  }
  return points;
}

Vector Space::setting_of(const Vector& point) const {
  Vector setting = point;
  for (Index j = 0; j < size(); ++j) {
    const Factor& factor = factors_[j];
    if (is_label(j)) continue;
    const double level = is_continuous(j) ? 0 : std::round(level_at(j, point[j]));
    const double value = is_continuous(j)        ? from_unit(j, point[j])
                         : factor.values.empty() ? tidied(factor.low + level * factor.step)
                                                 : factor.values.at(std::lround(level));
    // What a projection leaves of 0 is rounding.
    setting[j] = point[j] < 1e-13 ? factor.low : std::clamp(value, factor.low, factor.high);
  }
  return setting;
}

// Two labels are as far apart as the ends of a range.
Matrix Space::features_of(const Matrix& points) const {
  Matrix features = Matrix::Zero(points.rows(), first_features_.back());
  for (Index j = 0; j < size(); ++j) {
    if (!is_label(j)) features.col(first_feature(j)) = points.col(j);
    for (Index i = 0; is_label(j) && i < points.rows(); ++i)
      features(i, first_feature(j) + std::lround(points(i, j))) = 1 / std::numbers::sqrt2;
  }
  return features;
}

Vector Space::shares_of(const Vector& point) const {
  Vector shares = point;
  for (Index j = 0; j < size(); ++j) {
    const Factor& factor = factors_[j];
    if (factor.log && !is_label(j))
      shares[j] = (from_unit(j, point[j]) - factor.low) / width_of(factor);
  }
  return shares;
}

Vector Space::typed_steps(const Inputs& settings) const {
  Vector steps = Vector::Constant(size(), policy::same_setting);
  for (Index j = 0; j < size(); ++j) {
    if (!is_continuous(j)) continue;
    steps[j] = policy::finest_by_hand;
    const double width = width_of(factors_[j]);
    const double coarsest = std::floor(std::log10(policy::coarsest_by_hand * width));
    for (const double step : {std::pow(10, coarsest - 1), std::pow(10, coarsest)}) {
      const Eigen::ArrayXd counts = settings.values.col(j) / step;
      if (!factors_[j].log && ((counts - counts.round()).abs() < 1e-6).all())
        steps[j] = std::max(steps[j], step / width);
    }
  }
  return steps;
}

bool Space::contains(const Vector& point) const {
  constexpr double rounding = policy::typed_rounding;
  for (Index j = 0; j < size(); ++j) {
    const double top = is_continuous(j) ? 1 : unit_at(j, levels(j) - 1);
    if (point[j] < -rounding || point[j] > top + rounding) return false;
  }
  return meets(constraints_, shares_of(point), rounding);
}

bool Space::meets_constraints(const Vector& point) const {
  return std::ranges::all_of(constraints_, [&](const Relation& relation) {
    const bool is_equality = relation.range.low == relation.range.high;
    return meets({relation}, shares_of(point), is_equality ? policy::typed_rounding : 1e-10);
  });
}

bool Space::confine(Vector& point, const std::vector<bool>& held) const {
  if (constraints_.empty()) {
    for (Index j = 0; j < size(); ++j) {
      if (!held[j]) point[j] = std::clamp(point[j], 0.0, levels(j) > 1 ? 1.0 : 0.0);
    }
    return true;
  }
  Vector shares = shares_of(point);
  Vector lower = shares;
  Vector upper = shares;
  for (Index j = 0; j < size(); ++j) {
    if (held[j]) continue;
    lower[j] = 0;
    upper[j] = levels(j) > 1 ? 1 : 0;
  }
  if (!project(constraints_, lower, upper, shares)) return false;
  for (Index j = 0; j < size(); ++j) {
    const Factor& factor = factors_[j];
    if (held[j]) continue;
    point[j] = factor.log ? to_unit(j, factor.low + shares[j] * width_of(factor)) : shares[j];
  }
  return true;
}

bool Space::relax(Vector& point, bool held) const {
  std::vector<bool> stays(size());
  for (Index j = 0; j < size(); ++j) stays[j] = is_label(j) || (held && !is_continuous(j));
  return confine(point, stays);
}

// One number at a time is rounded, to the farther value if need be, and the rest make up for it.
bool Space::settle(Vector& point, Index first) const {
  std::vector<bool> held(size());
  for (Index j = 0; j < size(); ++j) held[j] = is_label(j);
  if (first == 0 && !confine(point, held)) return false;
  for (Index k = 0; k < size(); ++k) {
    const Index j = (first + k) % size();
    if (held[j] || is_continuous(j)) continue;
    held[j] = true;
    const double level = level_at(j, point[j]);
    const double nearer = std::round(level);
    point[j] = unit_at(j, nearer);
    if (constraints_.empty() || confine(point, held)) continue;
    point[j] = unit_at(j, level < nearer ? nearer - 1 : nearer + 1);
    if (!confine(point, held)) return false;
  }
  return true;
}

std::vector<Vector> Space::neighbors(const Vector& point) const {
  std::vector<Vector> found;
  for (Index j = 0; j < size(); ++j) {
    if (is_continuous(j)) continue;
    const auto own = std::llround(level_at(j, point[j]));
    const auto reach = is_label(j) ? std::llround(levels(j)) : 1;
    for (auto level = std::max(own - reach, 0LL); level <= own + reach; ++level) {
      if (level == own || static_cast<double>(level) >= levels(j)) continue;
      Vector moved = point;
      moved[j] = unit_at(j, static_cast<double>(level));
      if (is_label(j) || settle(moved, j)) found.push_back(std::move(moved));
    }
  }
  return found;
}

// A Latin hypercube. What the constraints move lands on their boundary, and so is then drawn
// towards the middle by as much as spreads it over the volume.
Matrix Space::sample(Index count, Random& random) const {
  Matrix cube(count, size());
  for (Index j = 0; j < size(); ++j) {
    const std::vector<Index> order = random.permutation(count);
    const bool by_level = !is_continuous(j) && !factors_[j].log;
    for (Index i = 0; i < count; ++i) {
      const double share =
          (static_cast<double>(order[i]) + random.uniform()) / static_cast<double>(count);
      cube(i, j) = by_level || is_label(j) ? unit_at(j, std::floor(share * levels(j))) : share;
    }
  }
  std::vector<Vector> points;
  Vector middle = Vector::Constant(size(), 0.5);
  Vector involved = Vector::Zero(size());
  for (const Relation& relation : constraints_)
    involved = (relation.weights.array() != 0).select(1, involved);
  if (!constraints_.empty()) {
    middle.setZero();
    double found = 0;
    for (Index i = 0; i < std::min<Index>(count, 32); ++i) {
      Vector point = cube.row(i);
      if (relax(point, false)) middle += (point - middle) / ++found;
    }
    if (found == 0) return {0, size()};
  }
  for (Index i = 0; i < count; ++i) {
    Vector point = cube.row(i);
    if (!meets(constraints_, shares_of(point), 0) && relax(point, false)) {
      const double kept = std::pow(random.uniform(), 1 / involved.sum());
      point += (1 - kept) * involved.cwiseProduct(middle - point);
    }
    if (settle(point)) points.push_back(std::move(point));
  }
  return as_rows(points, size());
}

Matrix Space::list() const {
  std::vector<Vector> points;
  for (Vector at = Vector::Zero(size()); at[size() - 1] < levels(size() - 1);) {
    Vector point(size());
    for (Index j = 0; j < size(); ++j) point[j] = unit_at(j, at[j]);
    if (meets(constraints_, shares_of(point), 1e-10)) points.push_back(std::move(point));
    for (Index j = 0; ++at[j] == levels(j) && j + 1 < size(); ++j) at[j] = 0;
  }
  return as_rows(points, size());
}

Matrix as_rows(const std::vector<Vector>& points, Index width) {
  Matrix rows(std::ssize(points), width);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = points[i];
  return rows;
}

}  // namespace kriga::design
