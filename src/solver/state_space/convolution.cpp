#include "solver/state_space/convolution.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::state_space {
namespace {

using Effects = std::vector<StateSpaceForm::Effect>;

bool stretches(const Effects& effects) {
  return std::ranges::count(effects, by_period, &StateSpaceForm::Effect::change) > 0;
}

/// The part of the times on one side, a batch at a time. Each side takes half of the diagonal.
class OneSide {
 public:
  OneSide(const Block& block, bool forwards, const Effects& effects)
      : block_(block),
        effects_(effects),
        spacing_(block.chains == 1 ? 1 : (block.chains + widest - 1) / widest * widest),
        tables_(Matrix::Zero(spacing_ * batch_size, 3)),
        moments_(Matrix::Zero(spacing_, 9)) {
    const Dynamics& dynamics = *block.dynamics;
    Index terms = 2;
    for (Index k = terms; k < 4; ++k) {
      if (dynamics.profile_by_length[k] != 0 || dynamics.has_shape) terms = k + 1;
    }
    for (Index c = 0; c < block.chains; ++c) moments_(c, 8) = block.sharpening_of(c);
    job_ = {.dynamics = &dynamics,
            .terms = terms,
            .spacing = spacing_,
            .forwards = forwards,
            .delays = &delays_,
            .features = tables_.data(),
            .stretched = stretches(effects) ? tables_.col(1).data() : nullptr,
            .kept = block.width > 0 ? tables_.col(2).data() : nullptr,
            .sharpening = moments_.col(8).data(),
            .moments = moments_.data()};
    tabulate_delay();
  }

  void add(const ConstView& x, const Vector& times, const ConstView& v, Index first, View& out) {
    const Index count = job_.count = std::min(batch_size, times.size() - first);
    std::array<double, batch_size + 1> clock{};
    const Index start = job_.forwards ? first - 1 : first;
    for (Index i = 0; i <= count; ++i)
      clock[i] = times[std::clamp<Index>(start + i, 0, times.size() - 1)];
    block_.distances(clock.data(), count, distances_);
    block_.dynamics->all_lags(count, distances_, lags_);
    for (Index k = 0; k < std::ssize(carries_); ++k) {
      const auto [to, from, lag, weight] = carries_[k];
      const bool again = k > 0 && carries_[k - 1].to == to && carries_[k - 1].from == from;
      if (again) as_array(delays_[to][from]) += weight * as_array(lags_[lag]);
      if (!again)
        as_array(delays_[to][from]) = constants_[from][to] + weight * as_array(lags_[lag]);
    }
    const std::span own(times.data() + first, count);
    const Slots features{tables_.data(), 1, spacing_};
    block_.features(own, x, first, features);
    if (job_.stretched != nullptr)
      block_.stretched(own, features, {tables_.col(1).data(), 1, spacing_});
    if (job_.kept != nullptr) tables_.col(2).setOnes();
    for (Index i = 0; i < count && job_.kept != nullptr; ++i) {
      block_.for_each_renewed(clock[i], clock[i + 1],
                              [&](Index chain) { tables_(i * spacing_ + chain, 2) = 0; });
    }
    job_.v = v.data() + first;
    gather(job_, changes_);
    for (const auto& [parameter, change, factor] : effects_)
      out.col(parameter).segment(first, count) +=
          factor * Vector::Map(changes_[change].data(), count);
  }

 private:
  /// On the way, one moment takes of another this weight times a function of the lag.
  struct Carry {
    Index to = 0;
    Index from = 0;
    Index lag = 0;
    double weight = 0;
  };

  static Eigen::Map<Eigen::Array<double, batch_size, 1>> as_array(Batch& batch) {
    return Eigen::Map<Eigen::Array<double, batch_size, 1>>(batch.data());
  }

  /// The dynamics' `delay` is linear in the moments, and a line in the functions of the lag.
  void tabulate_delay() {
    const auto delayed = [&](const Lags& by) {
      std::array<Lags, 4> units = {{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
      block_.dynamics->delay(by, units);
      return units;
    };
    constants_ = delayed({});
    const std::array by_lag = {delayed({1}), delayed({0, 1}), delayed({0, 0, 1}),
                               delayed({0, 0, 0, 1})};
    for (Index to = 0; to < job_.terms; ++to) {
      for (Index from = 0; from < job_.terms; ++from) {
        delays_[to][from].fill(constants_[from][to]);
        for (Index lag = 0; lag < 4; ++lag) {
          const double weight = by_lag[lag][from][to] - constants_[from][to];
          if (weight != 0) carries_.push_back({to, from, lag, weight});
        }
      }
    }
  }

  const Block& block_;
  const Effects& effects_;
  Index spacing_;
  Matrix tables_;   ///< φ, its derivatives, and what is kept.
  Matrix moments_;  ///< And then the sharpening.
  std::array<Lags, 4> constants_{};
  std::vector<Carry> carries_;
  Batch distances_{};
  std::array<Batch, 4> lags_{};
  std::array<std::array<Batch, 4>, 4> delays_{};
  std::array<Batch, change_count> changes_{};
  Gathering job_;
};

/// Takes from `out` what an anchored kernel lacks of its profile g: φ φ' (g(t) + g(t')), with g of
/// the lag from the anchor.
void subtract_ends(const Block& block, const ConstView& x, const Vector& times, const ConstView& v,
                   const Effects& effects, View& out) {
  using Array = Eigen::ArrayXd;
  const Index count = v.size();
  Matrix features(count, block.chains);
  Matrix moved(count, stretches(effects) ? block.chains : 0);
  block.features(std::span(times.data(), count), x, 0, {features.data(), count, 1});
  if (moved.size() > 0) {
    block.stretched(std::span(times.data(), count), {features.data(), count, 1},
                    {moved.data(), count, 1});
  }
  Array profile(count);
  Array slope(count);
  for (Index i = 0; i < count; ++i) {
    const Lags ends = block.ends(times[i]);
    profile[i] = weigh(block.dynamics->profile, ends);
    slope[i] = weigh(block.dynamics->profile_by_length, ends);
  }
  const auto both_ends = [&](const Array& g, const auto& feature) {
    return g * (feature * v.col(0).array()).sum() + (g * feature * v.col(0).array()).sum();
  };
  for (Index c = 0; c < block.chains; ++c) {
    const auto own = features.col(c).array();
    const auto total = both_ends(profile, own);
    for (const auto& [parameter, change, factor] : effects) {
      auto result = out.col(parameter).array();
      if (change == by_amplitude) result -= 2 * factor * own * total;
      if (change == by_sharpness) result -= 2 * factor * block.sharpening_of(c) * own * total;
      if (change == by_length) result -= factor * own * both_ends(slope, own);
      if (change != by_period) continue;
      const auto turned = moved.col(c).array();
      result -= factor * (turned * total + own * both_ends(profile, turned));
    }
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
      const double gap = block.distance(last, times[i]);
      if (gap > 0) take_step(block.dynamics->step(gap), block.order, random, chains);
      block.for_each_renewed(std::exchange(last, times[i]), times[i],
                             [&](Index c) { chains[c][0] = random.normal(); });
      block.features({&times[i], 1}, x, i, {features.data()});
      for (Index c = 0; c < block.chains; ++c) out[i] += features[c] * chains[c][0];
    }
  }
}

}  // namespace

Timeline::Timeline(const Series& series, const Matrix& more)
    : x(series.size() + more.rows(), more.cols()), training(series.size()), added(more.rows()) {
  const double* known = series.times();
  const Vector further = series.products.times(more);
  Index row = 0;
  Index place = 0;
  const auto take_rows_up_to = [&](double time) {
    for (; row < series.size() && known[row] <= time; ++row) training[row] = place++;
  };
  for (const Index j : sorted_order(further)) {
    take_rows_up_to(further[j]);
    added[j] = place++;
  }
  take_rows_up_to(std::numeric_limits<double>::infinity());
  x(training, Eigen::all) = series.data->x;
  x(added, Eigen::all) = more;
  times = series.products.times(x);
}

Vector Timeline::spread(const Vector& values) const {
  Vector all = Vector::Zero(x.rows());
  for (Index i = 0; i < values.size(); ++i) all[training[i]] = values[i];
  return all;
}

// The two sides start from opposite ends, and wait for each other in the middle.
void add_convolution(const Block& block, const ConstView& x, const Vector& times,
                     const ConstView& v, const Effects& effects, View out) {
  const std::array sides = {std::make_unique<OneSide>(block, true, effects),
                            std::make_unique<OneSide>(block, false, effects)};
  const Index batches = (times.size() + batch_size - 1) / batch_size;
  for (const bool first_half : {true, false}) {
    const auto go = [&](Index side) {
      const Index middle = side == 0 ? batches / 2 : batches - batches / 2;
      for (Index k = first_half ? 0 : middle; k < (first_half ? middle : batches); ++k) {
        if (k % 64 == 63) check_interrupt();
        sides[side]->add(x, times, v, (side == 0 ? k : batches - 1 - k) * batch_size, out);
      }
    };
    // Waking a thread takes as long as some thousand rows do.
    if (batches >= 64) parallel_for(2, go);
    if (batches < 64) go(0), go(1);
  }
  if (block.anchor) subtract_ends(block, x, times, v, effects, out);
}

Matrix apply_derivatives(const System& system, const Wanted& wanted, const ConstView& x,
                         const Vector& times, const ConstView& v) {
  Matrix result(v.size(), std::ssize(wanted));
  parallel_blocks(result.size(), 1 << 18, [&](Index first, Index count) {
    std::fill_n(result.data() + first, count, 0.0);
  });
  for (const Block& block : system.blocks) {
    Effects effects = block.effects;
    std::erase_if(effects, [&](const auto& effect) { return !wanted[effect.parameter]; });
    if (!effects.empty()) add_convolution(block, x, times, v, effects, result);
  }
  return result;
}

Matrix covariance_derivatives(const System& system, const Wanted& wanted, const ConstView& alpha) {
  const Series& series = *system.series;
  Matrix result = apply_derivatives(system, wanted, series.data->x, series.clock, alpha);
  for (const auto& [parameter, slope] : system.row_slopes) {
    if (!wanted[parameter]) continue;
    const double factor = 1 + system.jitter;
    result.col(parameter) += factor * slope.common * alpha.col(0);
    if (slope.own) result.col(parameter) += factor * slope.own->cwiseProduct(alpha.col(0));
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
