#include "solver/shift.hpp"

#include <numeric>

#include "kernel/blocks.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// A difference that is pressed goes this many of its sds beyond what it must, so that those near
/// it, which nobody looks at, are large enough too.
constexpr double overshoot = 0.01;
constexpr Index shift_block = 256;

/// Each odd column less the one before it.
Matrix column_differences(const Matrix& ends) {
  return ends(Eigen::all, Eigen::seq(1, Eigen::last, 2)) -
         ends(Eigen::all, Eigen::seq(0, Eigen::last, 2));
}

/// The inner loop of Lawson and Hanson (1974): from w towards the minimum, giving up each entry
/// that reaches 0 on the way. Returns those that stay.
std::vector<Index> descend(const Matrix& covariance, const Vector& shortfall, Vector& w) {
  std::vector<Index> free(w.size());
  std::iota(free.begin(), free.end(), 0);
  while (!free.empty()) {
    check_interrupt();
    Matrix lower = covariance(free, free);
    if (!potrf(lower)) refuse_singular();
    Vector best = shortfall(free);
    trsm(Side::left, lower, Op::plain, best);
    trsm(Side::left, lower, Op::transposed, best);
    const Vector now = w(free);
    const Vector reach = (best.array() < 0).select(now.cwiseQuotient(now - best), 2);
    const double step = std::min(reach.minCoeff(), 1.0);
    w(free) = (now + step * (best - now)).cwiseMax(0);
    if (reach.minCoeff() > 1) break;
    std::vector<Index> staying;
    for (Index k = 0; k < reach.size(); ++k) {
      if (reach[k] > step) staying.push_back(free[k]);
      if (reach[k] <= step) w[free[k]] = 0;
    }
    free = std::move(staying);
  }
  return free;
}

}  // namespace

std::vector<Index> Shift::press(const Rows& ends, Vector shortfall) {
  Matrix covariance = Matrix::Zero(shortfall.size(), shortfall.size());
  double prior_variance = 0;
  std::vector<Matrix> whitened;
  std::vector<Matrix> doubts;
  for (const Part& part : parts_) {
    const Points points = part.at.kernel.embed(ends.x, Role::function);
    part.at.lower->solve(whitened.emplace_back(column_differences(part.at.cross(points))));
    part.at.mean.to_doubt(doubts.emplace_back(column_differences(ends.basis.transpose())),
                          whitened.back());
    const Matrix prior = gram_of(part.at.kernel, points);
    prior_variance += prior.diagonal().maxCoeff();
    covariance += column_differences(column_differences(prior).transpose());
    syrk(-1, whitened.back(), Op::transposed, 1, covariance);
    syrk(1, doubts.back(), Op::transposed, 1, covariance);
  }
  symmetrize(covariance);
  const Eigen::ArrayXd own = covariance.diagonal().cwiseMax(1e-300);
  shortfall.array() += overshoot * own.sqrt();
  // It is a difference of differences, rounded at the size of the prior.
  least_jitter(
      [&](double jitter) {
        covariance.diagonal() = (1 + 1e-8) * own + jitter * prior_variance;
        Matrix lower = covariance;
        return potrf(lower);
      },
      1e-14);

  Vector w = Vector::Zero(shortfall.size());
  w.head(pressure_.size()) = pressure_;
  std::vector<Index> held = descend(covariance, shortfall, w);
  pressure_ = w(held);
  std::vector<Index> used;
  for (const Index k : held) used.insert(used.end(), {2 * k, 2 * k + 1});
  on_ends_ = Vector::NullaryExpr(
      std::ssize(used), [&](Index k) { return k % 2 == 0 ? -pressure_[k / 2] : pressure_[k / 2]; });
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    Part& part = parts_[k];
    part.ends = part.at.kernel.embed(take_rows(ends.x, used), Role::function);
    part.beta = product(doubts[k], w);
    part.alpha =
        -part.at.unwhiten(product(whitened[k], w) + product(part.at.mean.directions, part.beta));
    trsm(Side::left, part.at.mean.factor, Op::transposed, part.beta);
  }
  return held;
}

Vector Shift::at(const Rows& rows) const {
  Vector shift = Vector::Zero(rows.size());
  if (on_ends_.size() == 0) return shift;
  parallel_blocks(rows.size(), shift_block, [&](Index first, Index count) {
    Matrix direct(on_ends_.size(), count);
    for (const Part& part : parts_) {
      const Points points = part.at.kernel.embed(rows.x.middleRows(first, count), Role::function);
      fill_block(part.at.kernel, part.ends, points, direct);
      shift.segment(first, count) += inner_product(direct, on_ends_) +
                                     inner_product(part.at.cross(points), part.alpha) +
                                     product(rows.basis.middleRows(first, count), part.beta);
    }
  });
  return shift;
}

Vector Shift::slope(const Rows& rows, const Rows& direction) const {
  Vector result = Vector::Zero(rows.size());
  if (on_ends_.size() == 0) return result;
  parallel_blocks(rows.size(), shift_block, [&](Index first, Index count) {
    Matrix direct(count, on_ends_.size());
    for (const Part& part : parts_) {
      const SlopePoints slopes(part.at.kernel, rows.x.middleRows(first, count),
                               direction.x.middleRows(first, count));
      fill_slope_block(part.at.kernel, slopes, part.ends, direct);
      result.segment(first, count) += product(direct, on_ends_) +
                                      inner_product(part.at.cross(slopes), part.alpha) +
                                      product(direction.basis.middleRows(first, count), part.beta);
    }
  });
  return result;
}

}  // namespace kriga
