#include "solver/state_space/convolution.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::state_space {
namespace {

/// The part of the times on one side. Each side takes half of the diagonal.
Matrix convolve_side(const Block& block, const ConstView& x, const ConstView& times,
                     const Vector& v, bool forwards) {
  const Index count = v.size();
  const Dynamics& dynamics = *block.dynamics;
  const Lags& profile = dynamics.profile;
  const bool several = block.chains > 1;
  Matrix result(count, several ? change_count : dynamics.has_shape ? by_sharpness : by_shape);
  std::vector<Lags> plain(block.chains);
  std::vector<Lags> turned(block.chains);
  Vector features(block.chains);
  Lags lags = dynamics.lags(0);
  double last_distance = 0;
  for (Index k = 0; k < count; ++k) {
    if (k % 4096 == 4095) check_interrupt();
    const Index i = forwards ? k : count - 1 - k;
    const double t = times(i, 0);
    const double distance = k == 0 ? 0 : block.distance(times(forwards ? i - 1 : i + 1, 0), t);
    if (distance != std::exchange(last_distance, distance)) lags = dynamics.lags(distance);
    dynamics.delay(lags, plain);
    if (several) dynamics.delay(lags, turned);
    block.features(t, x, i, block.amplitude(t), features.data(), 1);
    std::array<double, change_count> sums{};
    for (Index c = 0; c < block.chains; ++c) {
      const double total = weigh(profile, plain[c]) + profile[0] * features[c] * v[i] / 2;
      plain[c][0] += features[c] * v[i];
      sums[by_amplitude] += 2 * features[c] * total;
      sums[by_length] += features[c] * weigh(dynamics.profile_by_length, plain[c]);
      if (dynamics.has_shape) {
        sums[by_shape] += features[c] * weigh(dynamics.profile_by_shape, plain[c]);
      }
      if (!several) continue;
      const double moved = -block.phase(t) * block.turned(features.data(), 1, c);
      sums[by_sharpness] += 2 * block.sharpening_of(c) * features[c] * total;
      sums[by_period] +=
          moved * total + features[c] * (weigh(profile, turned[c]) + profile[0] * moved * v[i] / 2);
      turned[c][0] += moved * v[i];
    }
    for (Index change = 0; change < result.cols(); ++change) result(i, change) = sums[change];
  }
  return result;
}

/// Takes from `result` what an anchored kernel lacks of its profile g: φ φ' (g(t) + g(t')), with g
/// of the lag from the anchor.
void subtract_ends(const Block& block, const ConstView& x, const ConstView& times, const Vector& v,
                   Matrix& result) {
  using Array = Eigen::ArrayXd;
  const Index count = v.size();
  Matrix features(count, block.chains);
  Array profile(count);
  Array slope(count);
  for (Index i = 0; i < count; ++i) {
    block.features(times(i, 0), x, i, block.amplitude(times(i, 0)), &features(i, 0), count);
    const Lags ends = block.ends(times(i, 0));
    profile[i] = weigh(block.dynamics->profile, ends);
    slope[i] = weigh(block.dynamics->profile_by_length, ends);
  }
  const auto both_ends = [&](const Array& g, const Array& feature) -> Array {
    return g * (feature * v.array()).sum() + (g * feature * v.array()).sum();
  };
  for (Index c = 0; c < block.chains; ++c) {
    const Array own = features.col(c);
    const Array total = both_ends(profile, own);
    result.col(by_amplitude).array() -= 2 * own * total;
    result.col(by_length).array() -= own * both_ends(slope, own);
    if (block.chains == 1) continue;
    const Array moved = Array::NullaryExpr(count, [&](Index i) {
      return -block.phase(times(i, 0)) * block.turned(&features(i, 0), count, c);
    });
    result.col(by_sharpness).array() -= 2 * block.sharpening_of(c) * own * total;
    result.col(by_period).array() -= moved * total + own * both_ends(profile, moved);
  }
}

/// The upper U with UᵀU = q, for a q that may be singular.
ChainMatrix chain_root(ChainMatrix q, int order) {
  for (int j = 0; j < order; ++j) {
    const double pivot = std::sqrt(std::max(q[j][j], 0.0));
    for (int k = j; k < order; ++k) q[j][k] = pivot > 0 ? q[j][k] / pivot : 0;
    for (int k = j + 1; k < order; ++k) {
      for (int l = k; l < order; ++l) q[k][l] -= q[j][k] * q[j][l];
    }
  }
  return q;
}

using Chains = std::vector<std::array<double, 3>>;

void take_step(const Dynamics::Step& step, int order, Random& random, Chains& chains) {
  const ChainMatrix root = chain_root(step.noise, order);
  for (std::array<double, 3>& z : chains) {
    const std::array<double, 3> before = std::exchange(z, {});
    for (int j = 0; j < order; ++j) {
      const double normal = random.normal();
      for (int k = 0; k < order; ++k) z[j] += step.transition[j][k] * before[k];
      for (int k = j; k < order; ++k) z[k] += root[j][k] * normal;
    }
  }
}

/// Forwards from the anchor, or else from the first time; and then backwards from there.
void add_draw(const Block& block, const ConstView& x, const Vector& times, Random& random,
              double* out) {
  const double origin = block.anchor.value_or(times[0]);
  const Index first = std::ranges::lower_bound(times, origin) - times.begin();
  Chains start(block.chains);
  take_step({.noise = block.dynamics->start}, block.order, random, start);
  Vector features(block.chains);
  for (const Index direction : {1, -1}) {
    Chains chains = start;
    for (std::array<double, 3>& z : chains) z[1] *= static_cast<double>(direction);
    double last = origin;
    for (Index i = direction > 0 ? first : first - 1; i >= 0 && i < times.size(); i += direction) {
      const double gap = block.distance(std::exchange(last, times[i]), times[i]);
      if (gap > 0) take_step(block.dynamics->step(gap), block.order, random, chains);
      block.features(times[i], x, i, block.amplitude(times[i]), features.data(), 1);
      for (Index c = 0; c < block.chains; ++c) out[i] += features[c] * chains[c][0];
    }
  }
}

}  // namespace

Timeline::Timeline(const Series& series, const Matrix& more)
    : x(series.size() + more.rows(), more.cols()), training(series.size()), added(more.rows()) {
  const double* known = series.times();
  const Vector times = series.products.times(more);
  Index row = 0;
  Index place = 0;
  const auto take_rows_up_to = [&](double time) {
    for (; row < series.size() && known[row] <= time; ++row) training[row] = place++;
  };
  for (const Index j : sorted_order(times)) {
    take_rows_up_to(times[j]);
    added[j] = place++;
  }
  take_rows_up_to(std::numeric_limits<double>::infinity());
  x(training, Eigen::all) = series.data->x;
  x(added, Eigen::all) = more;
}

Vector Timeline::spread(const Vector& values) const {
  Vector all = Vector::Zero(x.rows());
  for (Index i = 0; i < values.size(); ++i) all[training[i]] = values[i];
  return all;
}

Matrix convolve(const System& system, const Block& block, const ConstView& x, const Vector& v) {
  const Vector times = system.series->products.times(x);
  std::array<Matrix, 2> sides;
  parallel_for(2, [&](Index side) { sides[side] = convolve_side(block, x, times, v, side == 0); });
  sides[0] += sides[1];
  if (block.anchor) subtract_ends(block, x, times, v, sides[0]);
  return std::move(sides[0]);
}

Matrix apply_derivatives(const System& system, const Wanted& wanted, const ConstView& x,
                         const Vector& v) {
  Matrix result = Matrix::Zero(v.size(), std::ssize(wanted));
  for (const Block& block : system.blocks) {
    const Matrix changes = convolve(system, block, x, v);
    block.for_each_parameter([&](Index parameter, Change change, double factor) {
      if (wanted[parameter]) result.col(parameter) += factor * changes.col(change);
    });
  }
  return result;
}

Matrix covariance_derivatives(const System& system, const Wanted& wanted, const Vector& alpha) {
  const Series& series = *system.series;
  Matrix result = apply_derivatives(system, wanted, series.data->x, alpha);
  for (const auto& [parameter, slope] : system.row_slopes) {
    if (!wanted[parameter]) continue;
    result.col(parameter).array() +=
        (1 + system.jitter) * slope.segment(0, alpha.size()) * alpha.array();
  }
  return result;
}

Matrix simulate(const System& system, const Matrix& x, Index count, std::uint64_t seed) {
  const Vector times = system.series->products.times(x);
  // Each label that is new to the rows has a shift of its own.
  std::deque<Product> shifts;
  std::vector<Block> blocks = system.blocks;
  for (Block& block : blocks) {
    if (block.product->label_column < 0) continue;
    Product& all = shifts.emplace_back(*block.product);
    all.labels = distinct(x.col(all.label_column));
    block = Block(all, system.theta, 0, 0);
  }
  Matrix draws = Matrix::Zero(times.size(), count);
  parallel_for(count, [&](Index k) {
    Random random(seed, k);
    for (const Block& block : blocks) add_draw(block, x, times, random, draws.col(k).data());
  });
  return draws;
}

}  // namespace kriga::state_space
