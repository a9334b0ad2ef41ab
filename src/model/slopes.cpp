#include "model/slopes.hpp"

#include <cmath>

#include "kernel/slope.hpp"
#include "kriga/error.hpp"
#include "learn/scales.hpp"
#include "model/beyond.hpp"
#include "model/known_slopes.hpp"
#include "model/labels.hpp"
#include "model/monotone.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// The rise over the column's usual step, for a function that is too rough to have a slope.
Moments rise_over_a_step(const Model& model, const Inputs& x, Index column) {
  constexpr Index block = 128;
  const double step = measure_column(model.specification().rows.x.values.col(column)).spacing;
  Moments rise(x.rows());
  for (Index first = 0; first < x.rows(); first += block) {
    const Index count = std::min(block, x.rows() - first);
    Inputs ends(x.values.middleRows(first, count).replicate(2, 1), x.columns);
    ends.values.col(column).head(count).array() += step / 2;
    ends.values.col(column).tail(count).array() -= step / 2;
    const Query query = model.query_within(std::move(ends));
    const Vector mean = mixed_mean(model.weights(), model.means(query));
    const Matrix covariance = model.covariance(query);
    const Vector variance = covariance.diagonal();
    rise.mean.segment(first, count) = (mean.head(count) - mean.tail(count)) / step;
    rise.variance.segment(first, count) =
        (variance.head(count) + variance.tail(count) - 2 * covariance.diagonal(count)).cwiseMax(0) /
        (step * step);
  }
  return rise;
}

bool has_slope(const Member& member, const Direction& direction) {
  return is_differentiable(*member.at().program, direction.rows.x, member.at().theta);
}

/// Of the function along one column. A rough rival has no slope to add.
Moments slope_along(const Model& model, const Query& query, Index column) {
  const Specification& specification = model.specification();
  const Direction direction =
      direction_along(specification, model.prepared().mean, query.x.values, column);
  if (specification.recipe.gp.kernel)
    require_differentiable(*specification.program(), direction.rows.x, specification.theta());
  if (!has_slope(*model.members().front(), direction))
    return rise_over_a_step(model, query.x, column);
  const double size = spread(specification.rows.x.values.col(column));
  Vector weights = model.weights();
  Matrix means = Matrix::Zero(query.x.rows(), weights.size());
  Matrix variances = means;
  for (Index k = 0; k < weights.size(); ++k) {
    const Member& member = *model.members()[k];
    if (!has_slope(member, direction)) {
      weights[k] = 0;
      continue;
    }
    const Moments own = member.slope(query.rows, direction.rows, size > 0 ? 1e-5 * size : 1);
    means.col(k) = own.mean + direction.known_mean;
    variances.col(k) = own.variance;
  }
  weights /= weights.sum();
  Moments slope;
  slope.mean = mixed_mean(weights, means);
  slope.variance = mixed_variance(weights, means, variances);
  if (const Shift* shift = model.monotone_shift())
    slope.mean += shift->slope(query.rows, direction.rows);
  if (has_monotone_effects(specification.recipe.options))
    slope.mean += slope_of_hold(model, query.x.values, column);
  return slope;
}

}  // namespace

Gradient gradient_of(const Model& model, const Inputs& x) {
  const Query query = model.query(x);
  Gradient result;
  std::vector<Index> columns;
  for (Index j = 0; j < query.x.values.cols(); ++j) {
    if (query.x.columns[j].kind == ColumnKind::label) continue;
    columns.push_back(j);
    result.inputs.push_back(query.x.columns[j].name);
  }
  result.mean = result.sd = Matrix::Zero(x.rows(), std::ssize(columns));
  Vector stretches = Vector::Ones(x.rows());  // dy/dz at the location.
  if (const Scale& scale = model.scale(); !scale.is_identity()) {
    const Range& range = model.specification().response.range;
    stretches = mixed_mean(model.weights(), model.means(query)).unaryExpr([&](double z) {
      const double y = scale.inverse(z);
      return y > range.low && y < range.high ? scale.stretch(y) : 0;
    });
  }
  const std::vector<Column> taken = columns_as_taken(model);
  for (Index j = 0; j < result.mean.cols(); ++j) {
    if (taken[columns[j]].kind == ColumnKind::label) continue;
    const Moments slope = slope_along(model, query, columns[j]);
    result.mean.col(j) = stretches.cwiseProduct(slope.mean);
    result.sd.col(j) = stretches.cwiseAbs().cwiseProduct(slope.variance.cwiseSqrt());
  }
  return result;
}

}  // namespace kriga
