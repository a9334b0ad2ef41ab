#include "design/search.hpp"

#include <algorithm>
#include <cmath>

#include "design/policy.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::design {
namespace {

/// One start's ascent: BFGS on the part of the gradient that the walls leave free.
class Climber {
 public:
  Climber(const Space& space, bool held, Vector point, double value, const Vector& gradient)
      : space_(&space),
        held_(held),
        point_(std::move(point)),
        value_(value),
        slope_(free_part(gradient)) {
    forget();
  }

  const Vector& point() const { return point_; }
  double value() const { return value_; }

  /// False once no step promises enough.
  bool propose(Vector& trial) {
    for (bool again = true; again;) {
      const Vector direction = (slope_.array() != 0).select(inverse_.lazyProduct(slope_), 0);
      trial = point_ + std::min(share_, 0.5 / (direction.norm() + 1e-300)) * direction;
      if (trial.allFinite() && space_->relax(trial, held_) &&
          slope_.dot(trial - point_) > policy::least_log_gain)
        return true;
      again = has_learned_ && share_ < 1;
      forget();
    }
    return false;
  }

  void hear(const Vector& trial, double value, const Vector& gradient) {
    const Vector step = trial - point_;
    if (!(value > value_)) {
      const double promised = slope_.dot(step);
      share_ *= std::max(0.05, promised / (2 * (promised + value_ - value)));
      return;
    }
    point_ = trial;
    value_ = value;
    Vector fall = slope_;
    fall -= slope_ = free_part(gradient);
    fall = (step.array() != 0).select(fall, 0);
    const double bend = step.dot(fall);
    if (!(bend > 1e-8 * step.norm() * fall.norm())) {
      share_ *= 3;
      return;
    }
    if (!has_learned_) inverse_.diagonal().setConstant(step.squaredNorm() / bend);
    has_learned_ = true;
    share_ = 1;
    const Vector moved = inverse_.lazyProduct(fall) / bend;
    const Vector part = step * ((1 + fall.dot(moved)) / bend / 2) - moved;
    inverse_.noalias() += step * part.transpose();
    inverse_.noalias() += part * step.transpose();
  }

 private:
  /// The first step promises one unit, which for a logarithm is a fair start at any scale.
  void forget() {
    const double steepness = slope_.norm() + 1e-100;
    inverse_ =
        std::min(1 / steepness, 0.1) / steepness * Matrix::Identity(point_.size(), point_.size());
    share_ = 1;
    has_learned_ = false;
  }

  Vector free_part(Vector gradient) const {
    for (Index j = 0; j < gradient.size(); ++j) {
      if (held_ && !space_->is_continuous(j)) gradient[j] = 0;
    }
    const double reach = 1e-6 / (gradient.norm() + 1e-100);
    Vector moved = point_ + reach * gradient;
    if (!moved.allFinite() || !space_->relax(moved, held_)) return Vector::Zero(gradient.size());
    return (moved - point_) / reach;
  }

  const Space* space_;
  bool held_;
  Vector point_;
  double value_;
  Vector slope_;
  Matrix inverse_;  ///< Of minus the Hessian.
  double share_ = 1;
  bool has_learned_ = false;
};

/// Numbers that are not continuous move as if they were, unless `held`.
Matrix climb(const Worth& worth, const Space& space, Matrix points, bool held) {
  Matrix gradients;
  Vector values = worth(points, &gradients);
  std::vector<Climber> climbers;
  std::vector<Index> active;
  for (Index i = 0; i < points.rows(); ++i) {
    climbers.emplace_back(space, held, points.row(i), values[i], gradients.row(i));
    active.push_back(i);
  }
  for (int step = 0; step < policy::most_steps; ++step) {
    check_interrupt();
    std::vector<Vector> trials;
    std::erase_if(active, [&](Index i) {
      if (climbers[i].propose(trials.emplace_back())) return false;
      trials.pop_back();
      return true;
    });
    if (active.empty()) break;
    values = worth(as_rows(trials, space.size()), &gradients);
    for (Index k = 0; k < values.size(); ++k)
      climbers[active[k]].hear(trials[k], values[k], gradients.row(k));
  }
  for (Index i = 0; i < points.rows(); ++i) points.row(i) = climbers[i].point();
  return points;
}

/// Half move every number by a distance of any scale, and half draw a factor or two anew.
Matrix points_near(const Matrix& leaders, const Matrix& spread_out, const Space& space,
                   Random& random) {
  std::vector<Vector> points;
  const auto below = [&](Index count) { return static_cast<Index>(random.bits() % count); };
  for (Index i = 0; i < spread_out.rows(); ++i) {
    Vector point = leaders.row(below(1 + below(leaders.rows())));
    const double reach = std::pow(1e-3, random.uniform()) / 2;
    for (Index j = 0; j < space.size(); ++j) {
      if (space.is_label(j) && point[j] >= space.levels(j)) point[j] = spread_out(i, j);
      if (!space.is_label(j) && i % 2 == 0) point[j] += reach * (2 * random.uniform() - 1);
    }
    for (bool more = i % 2 == 1; more; more = random.uniform() < 0.4) {
      const Index j = below(space.size());
      point[j] = spread_out(i, j);
    }
    if (space.settle(point)) points.push_back(std::move(point));
  }
  return as_rows(points, space.size());
}

Matrix best_of(const Scored& scored, Index count) {
  std::vector<Index> order = sorted_order(-scored.values);
  order.resize(std::min(count, scored.values.size()));
  return take_rows(scored.points, order);
}

}  // namespace

Scored score(const Worth& worth, Matrix points) {
  Vector values(points.rows());
  parallel_blocks(points.rows(), 256, [&](Index first, Index count) {
    values.segment(first, count) = worth(points.middleRows(first, count), nullptr);
  });
  return {std::move(points),
          values.array().isNaN().select(-std::numeric_limits<double>::infinity(), values)};
}

Scored search(const Worth& worth, const Space& space, const Matrix& leaders, Random& random) {
  Scored all = score(worth, space.sample(policy::scored_points, random));
  if (all.points.rows() == 0) return all;
  const auto add = [&](Matrix points) {
    Scored more = score(worth, std::move(points));
    all = {stack_rows(all.points, more.points), stack_rows(all.values, more.values)};
    return more;
  };
  const Matrix far = best_of(all, policy::far_starts);
  const Matrix near =
      best_of(add(points_near(leaders, all.points, space, random)), policy::near_starts);
  const Matrix tops = climb(worth, space, stack_rows(far, near), false);
  std::vector<Vector> settled;
  for (Vector top : tops.rowwise()) {
    // Should a top be passed over, a part of the way there may do.
    for (int halving = 0; halving < 4; ++halving) {
      if (Vector point = top; space.settle(point)) settled.push_back(std::move(point));
      for (Index j = 0; j < top.size(); ++j) {
        if (!space.is_label(j)) top[j] = (top[j] + leaders(0, j)) / 2;
      }
    }
  }
  add(as_rows(settled, space.size()));

  // Labels and steps then change one at a time, and the continuous numbers follow.
  for (double reached = -std::numeric_limits<double>::infinity();
       all.values.maxCoeff() > reached + 0.01;) {
    reached = all.values.maxCoeff();
    const Matrix best = best_of(all, 1);
    const std::vector<Vector> neighbors = space.neighbors(best.row(0));
    if (neighbors.empty()) break;
    const Matrix starts = stack_rows(best, best_of(add(as_rows(neighbors, space.size())), 3));
    add(climb(worth, space, starts, true));
  }
  return all;
}

}  // namespace kriga::design
