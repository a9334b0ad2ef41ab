#include "model/slopes.hpp"

#include <cmath>

#include "kernel/slope.hpp"
#include "kriga/error.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// How the expanded inputs, the basis and the known mean change with one input column.
Query direction_of(const Model& model, const Inputs& x, Index column) {
  // A polynomial basis has exact central differences, and a wide step rounds least.
  const Specification& specification = model.specification();
  const bool has_function =
      specification.recipe.gp.mean.callable() || !specification.program()->expansion.chains.empty();
  const double size = spread(specification.rows.x.values.col(column));
  const double step = (size > 0 ? size : 1) * (has_function ? 1e-5 : 1);
  Matrix ahead = x.values;
  Matrix behind = x.values;
  for (Index i = 0; i < x.rows(); ++i) {
    const double own = std::max(step, 1e-12 * std::abs(ahead(i, column)));
    ahead(i, column) += own;
    behind(i, column) -= own;
  }
  const Eigen::ArrayXd width = ahead.col(column) - behind.col(column);
  const auto difference = [&](const auto& of) -> Matrix {
    return Matrix(of(ahead) - of(behind)).array().colwise() / width;
  };
  const MeanModel& mean = model.prepared().mean;
  return {
      {},
      {difference([&](const Matrix& at) { return specification.program()->expansion.apply(at); }),
       difference([&](const Matrix& at) { return mean.basis(at); })},
      difference([&](const Matrix& at) { return mean.known(at); }),
      {}};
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
  result.mean = result.sd = Matrix(x.rows(), std::ssize(columns));
  Vector stretches = Vector::Ones(x.rows());  // dy/dz at the location.
  if (const Scale& scale = model.scale(); !scale.is_identity()) {
    const Range& range = model.specification().response.range;
    stretches = mixed_mean(model.weights(), model.means(query)).unaryExpr([&](double z) {
      const double y = scale.inverse(z);
      return y > range.low && y < range.high ? scale.stretch(y) : 0;
    });
  }
  for (Index j = 0; j < result.mean.cols(); ++j) {
    const Query direction = direction_of(model, query.x, columns[j]);
    const double size = spread(model.specification().rows.x.values.col(columns[j]));
    Vector weights = model.weights();
    Matrix means = Matrix::Zero(x.rows(), weights.size());
    Matrix variances = means;
    for (Index k = 0; k < weights.size(); ++k) {
      const Member& member = *model.members()[k];
      try {
        require_differentiable(*member.at().program, direction.rows.x);
      } catch (const UnsupportedError&) {  // A rough rival has no slope to add.
        if (k == 0) throw;
        weights[k] = 0;
        continue;
      }
      const Moments slope = member.slope(query.rows, direction.rows, size > 0 ? 1e-5 * size : 1);
      means.col(k) = stretches.cwiseProduct(slope.mean + direction.known_mean);
      variances.col(k) = stretches.cwiseAbs2().cwiseProduct(slope.variance);
    }
    weights /= weights.sum();
    result.mean.col(j) = mixed_mean(weights, means);
    result.sd.col(j) = mixed_variance(weights, means, variances).cwiseSqrt();
  }
  return result;
}

}  // namespace kriga
