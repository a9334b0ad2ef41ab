#include "assess/trends.hpp"

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

constexpr double z95 = 1.959963984540054;

/// The variance of hᵀβ for each row h. That of hᵀβ + f(x) is quadratic in h, so that its second
/// difference has no part of f.
Vector variances_along(const Model& model, const Matrix& directions) {
  const Index count = directions.rows();
  const Vector sizes = directions.rowwise().norm().cwiseMax(1e-300);
  Rows rows{model.data().x.row(0).replicate(2 * count + 1, 1),
            Matrix::Zero(2 * count + 1, directions.cols())};
  rows.basis.topRows(count) = directions.array().colwise() / sizes.array();
  rows.basis.middleRows(count, count) = -rows.basis.topRows(count);
  const Eigen::ArrayXd all = model.conditioned().predict(rows, true).variance;
  return ((all.head(count) + all.segment(count, count)) / 2 - all[2 * count]).max(0) *
         sizes.array().square();
}

/// From a slope for each of the column's units, which for a time are days.
Trend trend_of(const Inputs& x, Index column, double slope, double reach) {
  Trend trend{.input = x.columns[column].name, .per = {}};
  double units = 1;
  if (x.columns[column].kind == ColumnKind::time) {
    const double days = x.values.col(column).maxCoeff() - x.values.col(column).minCoeff();
    std::tie(trend.per, units) = days > 180 ? std::pair("year", 365.25)
                                 : days > 2 ? std::pair("day", 1.0)
                                            : std::pair("hour", 1.0 / 24);
  }
  trend.slope = slope * units;
  trend.lower = (slope - reach) * units;
  trend.upper = (slope + reach) * units;
  return trend;
}

// A component is centred on the rows' average, so that a step from there shows its slope.
std::vector<Trend> trends_of_terms(const Model& model) {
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
      trends.push_back(trend_of(x, leaf.axes[a].column, rise.mean[a] / steps[a],
                                z95 * std::sqrt(rise.variance[a]) / steps[a]));
    }
  }
  // Two terms on one input share its slope in a way that the data cannot tell.
  const std::vector<Trend> all = trends;
  std::erase_if(trends, [&](const Trend& trend) {
    return std::ranges::count(all, trend.input, &Trend::input) > 1;
  });
  return trends;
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
  const Vector reach = z95 * variances_along(model, directions).cwiseSqrt();
  std::vector<Estimate> estimates;
  for (std::string& name : mean.coefficient_names(model.specification().schema.columns)) {
    const Index j = std::ssize(estimates);
    estimates.push_back({std::move(name), values[j], !directions.row(j).isZero(0),
                         values[j] - reach[j], values[j] + reach[j]});
  }
  return estimates;
}

std::vector<Trend> find_trends(const Model& model, const std::vector<Estimate>& coefficients) {
  const Specification& specification = model.specification();
  const Mean::Kind kind = specification.recipe.gp.mean.kind();
  if (kind == Mean::Kind::quadratic) return {};
  std::vector<Trend> trends;
  if (kind == Mean::Kind::linear) {
    const Inputs& x = specification.rows.x;
    for (auto slope = coefficients.begin() + 1; slope != coefficients.end(); ++slope) {
      if (!slope->learned) continue;
      trends.push_back(trend_of(x, position_of(x.columns, slope->name), slope->value,
                                slope->upper - slope->value));
    }
    return trends;
  }
  try {
    return trends_of_terms(model);
  } catch (const UnsupportedError&) {  // The solver cannot take a sum apart.
    return {};
  }
}

}  // namespace kriga
