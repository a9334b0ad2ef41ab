#include "model/beyond.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kriga/error.hpp"
#include "model/monotone.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Of the column's range, at either end.
constexpr double run_on = 0.15;
/// Past an end the mean runs straight between knots, so that it cannot dip between them. The first
/// lies this share of the range away, and each step is longer by this factor.
constexpr double first_knot = 0.005;
constexpr double knot_growth = 1.15;

/// The model at some points, with the monotone shift alone.
class Levels {
 public:
  Levels(const Model& model, const Matrix& x) : scale_(model.scale()) {
    Query query = model.query_as_learned({x, model.specification().rows.x.columns});
    if (const Shift* shift = model.monotone_shift()) query.known_mean += shift->at(query.rows);
    if (scale_.is_identity()) {
      mean_ = mixed_mean(model.weights(), model.means(query));
    } else {
      latent_ = model.latent(query);
    }
  }

  double expected(Index point, double raised = 0) const {
    return scale_.is_identity() ? mean_[point] + raised
                                : expected_value(scale_, latent_, point, raised);
  }

  /// How far the function must be raised for y to have this expected value.
  double raise_to(Index point, double value) const {
    const double lack = value - expected(point);
    if (!std::isfinite(lack) || lack == 0) return 0;
    if (scale_.is_identity()) return lack;
    const auto is_short = [&](double raised) {
      return lack > 0 ? expected(point, raised) < value : expected(point, raised) > value;
    };
    double near = 0;
    double far = std::copysign(1e-3 * std::sqrt(latent_.observation_variance(point, 0)), lack);
    for (int k = 0; k < 40 && is_short(far); ++k) near = std::exchange(far, 2 * far);
    for (int k = 0; k < 40; ++k) {
      const double middle = (near + far) / 2;
      (is_short(middle) ? near : far) = middle;
    }
    return far;
  }

 private:
  const Scale& scale_;
  Vector mean_;
  Latent latent_;
};

/// How far the function is carried the right way from `starts`, which lie at an end of the effect's
/// column, over these distances `outward`, which is 1 or −1.
Vector carried(const Model& model, MonotoneEffect effect, const Matrix& starts,
               const Vector& distances, double outward) {
  const auto values = model.specification().rows.x.values.col(effect.column);
  const double range = values.maxCoeff() - values.minCoeff();
  const double way = effect.rises ? outward : -outward;
  const std::vector<Index> ray_of = first_equal_rows(starts);
  Vector reach = Vector::Zero(starts.rows());
  for (Index i = 0; i < reach.size(); ++i)
    reach[ray_of[i]] = std::max(reach[ray_of[i]], distances[i]);

  const Levels at_end(model, starts);
  Vector furthest = Vector::NullaryExpr(starts.rows(), [&](Index i) { return at_end.expected(i); });
  Vector reached = furthest;
  double step = first_knot * (range > 0 ? range : 1);
  for (double from = 0; from < reach.maxCoeff(); from += std::exchange(step, knot_growth * step)) {
    const std::vector<Index> rays = where(reach.array() > from);
    Matrix knots = take_rows(starts, rays);
    knots.col(effect.column).array() += outward * (from + step);
    const Vector before = furthest;
    try {
      const Levels levels(model, knots);
      for (Index k = 0; k < knots.rows(); ++k) {
        const double value = levels.expected(k);
        if (std::isfinite(value) && way * (value - before[rays[k]]) > 0) furthest[rays[k]] = value;
      }
    } catch (const Error&) {
      reach.setZero();  // The knot is outside the domain of a warp, or of a user's function.
    }
    for (const Index i : where(distances.array() > from)) {
      reached[i] = std::lerp(before[ray_of[i]], furthest[ray_of[i]],
                             std::min((distances[i] - from) / step, 1.0));
    }
  }
  return Vector::NullaryExpr(reached.size(),
                             [&](Index i) { return at_end.raise_to(i, reached[i]); });
}

}  // namespace

std::vector<MonotoneEffect> effects_in_use(const Specification& specification) {
  FitOptions options = specification.recipe.options;
  const std::vector<Column>& columns = specification.rows.x.columns;
  for (std::vector<std::string>* names : {&options.increasing, &options.decreasing}) {
    std::erase_if(*names, [&](const std::string& name) {
      return position_of(columns, name) == std::ssize(columns);
    });
  }
  return monotone_effects(options, columns);
}

std::array<double, 2> watched_ends(const Specification& specification, Index column) {
  const double least = specification.rows.x.values.col(column).minCoeff();
  const double most = specification.rows.x.values.col(column).maxCoeff();
  if (specification.recipe.gp.mean.callable() || !specification.program()->expansion.chains.empty())
    return {least, most};
  double low = least - run_on * (most - least);
  for (const Hyperparameters& member : specification.members) {
    for (const Leaf& leaf : member.program->leaves) {
      for (const Axis& axis : leaf.axes) {
        const Warp::Kind kind = axis.column == column ? axis.warp.kind : Warp::Kind::none;
        if (kind == Warp::Kind::log || kind == Warp::Kind::sqrt)
          low = std::max(low, run_on * least);
      }
    }
  }
  return {std::min(low, least), most + run_on * (most - least)};
}

double expected_value(const Scale& scale, const Latent& latent, Index point, double raised) {
  double sum = 0;
  for (Index k = 0; k < latent.weights.size(); ++k) {
    const Normal f{latent.mean(point, k) + raised, latent.function_variance(point, k)};
    sum += latent.weights[k] *
           scale.moments(f, latent.observation_variance(point, k) - f.variance).mean;
  }
  return sum;
}

Vector hold_beyond(const Model& model, const Matrix& x) {
  const Specification& specification = model.specification();
  const std::vector<MonotoneEffect> effects = effects_in_use(specification);
  Matrix within = x;
  // What one effect carries must not vary with another's input, along which it might then fall.
  Matrix central = x;
  for (const MonotoneEffect effect : effects) {
    const auto [low, high] = watched_ends(specification, effect.column);
    within.col(effect.column) = x.col(effect.column).cwiseMax(low).cwiseMin(high);
    central.col(effect.column).setConstant((low + high) / 2);
  }
  Vector hold = Vector::Zero(x.rows());
  const std::vector<Index> outside = where(((x - within).array().abs() > 0).rowwise().any());
  if (outside.empty()) return hold;

  for (const MonotoneEffect effect : effects) {
    for (const double outward : {-1.0, 1.0}) {
      const Vector distances = outward * (x.col(effect.column) - within.col(effect.column));
      const std::vector<Index> past = where(distances.array() > 0);
      if (past.empty()) continue;
      Matrix starts = take_rows(central, past);
      starts.col(effect.column).setConstant(within(past.front(), effect.column));
      hold(past) += carried(model, effect, starts, distances(past), outward);
    }
  }
  const Levels at_ends(model, take_rows(within, outside));
  const Levels there(model, take_rows(x, outside));
  for (Index k = 0; const Index i : outside) {
    hold[i] = there.raise_to(k, at_ends.expected(k, hold[i]));
    ++k;
  }
  return hold;
}

Vector slope_of_hold(const Model& model, const Matrix& x, Index column) {
  Vector slope = Vector::Zero(x.rows());
  const std::vector<Index> held = where(hold_beyond(model, x).array() != 0);
  const double step = 1e-6 * spread(model.specification().rows.x.values.col(column));
  if (held.empty() || step == 0) return slope;
  const auto moved_by = [&](double way) {
    Matrix moved = take_rows(x, held);
    moved.col(column).array() += way;
    return hold_beyond(model, moved);
  };
  slope(held) = (moved_by(step) - moved_by(-step)) / (2 * step);
  return slope;
}

}  // namespace kriga
