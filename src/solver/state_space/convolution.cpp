#include "solver/state_space/convolution.hpp"

#include <cmath>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::state_space {
namespace {

using ChainMoments = std::array<double, 4>;

/// The weights of the moments in each order's profile, and in its derivative by log length.
constexpr std::array<ChainMoments, 3> profiles = {{{1}, {1, 1}, {1, 1, 2.0 / 3}}};
constexpr std::array<ChainMoments, 3> profile_slopes = {{{0, 1}, {0, 0, 2}, {0, 0, 2.0 / 3, 2}}};

ChainMoments powers_of(double x) {
  const double decay = std::exp(-x);
  return {decay, decay * x, decay * x * x / 2, decay * x * x * x / 6};
}

void step_moments(const ChainMoments& a, ChainMoments& m) {
  m = {a[0] * m[0], a[0] * m[1] + a[1] * m[0], a[0] * m[2] + a[1] * m[1] + a[2] * m[0],
       a[0] * m[3] + a[1] * m[2] + a[2] * m[1] + a[3] * m[0]};
}

double weigh(const ChainMoments& a, const ChainMoments& m) {
  return a[0] * m[0] + a[1] * m[1] + a[2] * m[2] + a[3] * m[3];
}

/// The part of the times on one side. Each side takes half of the diagonal.
Matrix convolve_side(const Block& block, const ConstView& times, const Vector& v, bool forwards) {
  const Index count = v.size();
  const ChainMoments& profile = profiles.at(block.order - 1);
  const ChainMoments& slope = profile_slopes.at(block.order - 1);
  const bool periodic = block.period > 0;
  Matrix result(count, periodic ? change_count : by_sharpness);
  std::vector<ChainMoments> plain(block.chains);
  std::vector<ChainMoments> turned(block.chains);
  Vector features(block.chains);
  ChainMoments powers = powers_of(0);
  double last_gap = 0;
  for (Index k = 0; k < count; ++k) {
    if (k % 4096 == 4095) check_interrupt();
    const Index i = forwards ? k : count - 1 - k;
    const double t = times(i, 0);
    const double gap = k == 0 ? 0 : std::abs(t - times(forwards ? i - 1 : i + 1, 0));
    if (gap != std::exchange(last_gap, gap)) powers = powers_of(block.distance(gap));
    block.features(t, block.amplitude(t), features.data(), 1);
    std::array<double, change_count> sums{};
    for (Index c = 0; c < block.chains; ++c) {
      step_moments(powers, plain[c]);
      const double total = weigh(profile, plain[c]) + features[c] * v[i] / 2;
      plain[c][0] += features[c] * v[i];
      sums[by_amplitude] += 2 * features[c] * total;
      sums[by_length] += features[c] * weigh(slope, plain[c]);
      if (!periodic) continue;
      const double moved = -block.phase(t) * Block::turned(features.data(), 1, c);
      step_moments(powers, turned[c]);
      sums[by_sharpness] += 2 * block.sharpening[(c + 1) / 2] * features[c] * total;
      sums[by_period] +=
          moved * total + features[c] * (weigh(profile, turned[c]) + moved * v[i] / 2);
      turned[c][0] += moved * v[i];
    }
    for (Index change = 0; change < result.cols(); ++change) result(i, change) = sums[change];
  }
  return result;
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

void add_draw(const Block& block, const Vector& times, Random& random, double* out) {
  std::vector<std::array<double, 3>> chains(block.chains);
  Vector features(block.chains);
  for (Index i = 0; i < times.size(); ++i) {
    const double x = i == 0 ? 0 : block.distance(times[i] - times[i - 1]);
    const ChainMoments a = powers_of(x);
    const ChainMatrix root = chain_root(i == 0 ? block.stationary() : block.noise(x), block.order);
    block.features(times[i], block.amplitude(times[i]), features.data(), 1);
    for (Index c = 0; c < block.chains; ++c) {
      std::array<double, 3>& z = chains[c];
      z = {a[0] * z[0] + a[1] * z[1] + a[2] * z[2], a[0] * z[1] + a[1] * z[2], a[0] * z[2]};
      for (int j = 0; j < block.order && (i == 0 || x > 0); ++j) {
        const double normal = random.normal();
        for (int k = j; k < block.order; ++k) z[k] += root[j][k] * normal;
      }
      out[i] += features[c] * z[0];
    }
  }
}

}  // namespace

Timeline::Timeline(const Series& series, const Vector& more)
    : times(series.size() + more.size()), training(series.size()), added(more.size()) {
  const double* known = series.times();
  Index row = 0;
  Index place = 0;
  const auto take_rows_up_to = [&](double time) {
    for (; row < series.size() && known[row] <= time; ++row) {
      times[training[row] = place++] = known[row];
    }
  };
  for (const Index j : sorted_order(more)) {
    take_rows_up_to(more[j]);
    times[added[j] = place++] = more[j];
  }
  take_rows_up_to(std::numeric_limits<double>::infinity());
}

Vector Timeline::spread(const Vector& values) const {
  Vector all = Vector::Zero(times.size());
  for (Index i = 0; i < values.size(); ++i) all[training[i]] = values[i];
  return all;
}

Matrix convolve(const Block& block, const ConstView& times, const Vector& v) {
  std::array<Matrix, 2> sides;
  parallel_for(2, [&](Index side) { sides[side] = convolve_side(block, times, v, side == 0); });
  sides[0] += sides[1];
  return std::move(sides[0]);
}

Matrix apply_derivatives(const System& system, const Wanted& wanted, const ConstView& times,
                         const Vector& v) {
  Matrix result = Matrix::Zero(v.size(), std::ssize(wanted));
  for (const Block& block : system.blocks) {
    const Matrix changes = convolve(block, times, v);
    block.for_each_parameter([&](Index parameter, Change change, double factor) {
      if (wanted[parameter]) result.col(parameter) += factor * changes.col(change);
    });
  }
  return result;
}

Matrix covariance_derivatives(const System& system, const Wanted& wanted, const Vector& alpha) {
  const Series& series = *system.series;
  Matrix result =
      apply_derivatives(system, wanted, series.data->x.col(series.products.column), alpha);
  for (const auto& [parameter, slope] : system.row_slopes) {
    if (!wanted[parameter]) continue;
    result.col(parameter).array() +=
        (1 + system.jitter) * slope.segment(0, alpha.size()) * alpha.array();
  }
  return result;
}

Matrix simulate(const System& system, const Vector& times, Index count, std::uint64_t seed) {
  Matrix draws = Matrix::Zero(times.size(), count);
  parallel_for(count, [&](Index k) {
    Random random(seed, k);
    for (const Block& block : system.blocks) add_draw(block, times, random, draws.col(k).data());
  });
  return draws;
}

}  // namespace kriga::state_space
