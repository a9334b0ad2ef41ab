#include "model/differences.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernel/slope.hpp"
#include "learn/scales.hpp"
#include "model/known_slopes.hpp"
#include "model/labels.hpp"

namespace kriga {
namespace {

/// The rows show no length under their spacing, and at this share of one the error is 1e-7.
constexpr double step_share = 1.0 / 32;
/// Where the rows have few values, this share of their sd stands for the spacing.
constexpr double most_spacing = 0.1;
/// Second differences that are so unequal have a corner or a jump among them.
constexpr double most_bend_ratio = 8;

/// From values at −2 … 2 steps, per step. It is of the fourth order; but beside a corner or a jump,
/// as a step, a limit or an approximation makes, it keeps to the smoothest three.
double slope_from_five(const std::array<double, 5>& f) {
  const Eigen::Array3d bends =
      Eigen::Array3d(f[0] - 2 * f[1] + f[2], f[1] - 2 * f[2] + f[3], f[2] - 2 * f[3] + f[4]).abs();
  Index smoothest = 0;
  const double least = bends.minCoeff(&smoothest);
  if (!(bends.maxCoeff() > most_bend_ratio * least))
    return (8 * (f[3] - f[1]) - (f[4] - f[0])) / 12;
  return smoothest == 0   ? (3 * f[2] - 4 * f[1] + f[0]) / 2
         : smoothest == 1 ? (f[3] - f[1]) / 2
                          : (4 * f[3] - 3 * f[2] - f[4]) / 2;
}

/// For each point: a power of two, so that adding it rounds nothing. It stays clear of 0 where a
/// logarithm or a root would turn or end there.
Vector fine_steps(const Model& model, const Matrix& x, Index column, const ColumnScale& scale) {
  Eigen::ArrayXd steps =
      Eigen::ArrayXd::Constant(x.rows(), std::min(scale.spacing, most_spacing * scale.spread));
  const Eigen::ArrayXd sizes = x.col(column).array().abs();
  for (const auto& member : model.members()) {
    for (const Leaf& leaf : member->at().program->leaves) {
      for (const Axis& axis : leaf.axes) {
        if (axis.column != column || !axis.warp) continue;
        const double knee = axis.warp.kind == Warp::Kind::asinh ? axis.warp.scale : 0;
        steps = steps.min(sizes + knee);
      }
    }
  }
  return (step_share * steps).max(1e-14 * sizes).unaryExpr([](double step) {
    return std::exp2(std::floor(std::log2(step)));
  });
}

/// `values` has a row for each function. `is_rough` is asked about each column.
std::vector<Matrix> slopes_by_differences(
    const Model& model, const Inputs& given, const SampledFunctions& values,
    const std::function<bool(const Matrix&, Index)>& is_rough) {
  const Inputs x = model.specification().schema.match_with_gaps(given);
  const std::vector<Column> taken = columns_as_taken(model);
  const Matrix here = values(x);
  const Index width =
      std::ssize(taken) - std::ranges::count(x.columns, ColumnKind::label, &Column::kind);
  std::vector<Matrix> all(here.rows(), Matrix::Zero(x.rows(), width));
  for (Index j = 0, position = -1; j < std::ssize(taken) && x.rows() > 0; ++j) {
    if (x.columns[j].kind != ColumnKind::label) ++position;
    if (taken[j].kind == ColumnKind::label) continue;
    const ColumnScale scale = measure_column(model.specification().rows.x.values.col(j));
    const bool rough = is_rough(model.specification().rows.x.values.topRows(1), j);
    const Vector steps = rough ? Vector::Constant(x.rows(), scale.spacing / 2)
                               : fine_steps(model, x.values, j, scale);
    const auto moved_by = [&](double count) {
      Inputs moved = x;
      moved.values.col(j) += count * steps;
      return values(moved);
    };
    const Matrix behind = moved_by(-1);
    const Matrix ahead = moved_by(1);
    const Matrix far_behind = rough ? Matrix() : moved_by(-2);
    const Matrix far_ahead = rough ? Matrix() : moved_by(2);
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index k = 0; k < here.rows(); ++k) {
        const double rise = rough ? (ahead(k, i) - behind(k, i)) / 2
                                  : slope_from_five({far_behind(k, i), behind(k, i), here(k, i),
                                                     ahead(k, i), far_ahead(k, i)});
        all[k](i, position) = rise / steps[i];
      }
    }
  }
  return all;
}

}  // namespace

Matrix sd_gradient_of(const Model& model, const Inputs& x) {
  const auto sds = [&](const Inputs& at) -> Matrix {
    return model.predict(at, {.interval = IntervalOf::function}).sd_f.transpose();
  };
  return slopes_by_differences(model, x, sds, [](const Matrix&, Index) { return false; }).front();
}

std::vector<Matrix> gradients_of(const Model& model, const SampledFunctions& functions,
                                 const Inputs& x) {
  const Specification& specification = model.specification();
  return slopes_by_differences(model, x, functions, [&](const Matrix& point, Index column) {
    const Matrix direction =
        direction_along(specification, model.prepared().mean, point, column).rows.x;
    if (specification.recipe.gp.kernel)
      require_differentiable(*specification.program(), direction, specification.theta());
    return std::ranges::any_of(specification.members, [&](const Hyperparameters& at) {
      return !is_differentiable(*at.program, direction, at.theta);
    });
  });
}

}  // namespace kriga
