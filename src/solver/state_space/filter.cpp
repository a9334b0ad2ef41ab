#include "solver/state_space/filter.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "numeric/threads.hpp"

namespace kriga::state_space {
namespace {

/// The filter between two rows.
struct Belief {
  Panel covariance;
  Panel means;
};

/// The logarithm of a product, taken seldom.
class LogProduct {
 public:
  void multiply(double factor) {
    const double next = product_ * factor;
    if (next > 1e-100 && next < 1e100) {
      product_ = next;
    } else {
      sum_ += std::log(std::exchange(product_, 1)) + std::log(factor);
    }
  }
  double value() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0;
  double product_ = 1;
};

/// A variance below this share of the prior's is rounding.
constexpr double least_share = std::numeric_limits<double>::epsilon() / 2;

/// Filters a segment, and returns Σ log S, or NaN. Without `replay` it whitens `data`; with one it
/// takes `whitened`, and records.
double filter_wide(const System& system, const Track& track, Belief& belief, const Matrix& data,
                   Matrix* whitened, Replay* replay) {
  const Algebra& ops = system.ops();
  const Index stride = system.stride;
  const Index states = system.states;
  const Index columns = data.cols();
  Vector spread(stride);  // P h/√S
  Vector surprise(columns);
  LogProduct determinant;
  for (Index i = 0; i < track.count; ++i) {
    const Index row = track.first + i;
    const double* step = track.step(i);
    const double* h = step + loading * stride;
    double* p = replay != nullptr ? replay->covariances[i * states] : belief.covariance[0];
    ops.advance_both(stride, states, step, belief.covariance[0], p);
    system.add_process_noise(step, p);
    ops.advance(stride, columns, step, belief.means[0]);
    ops.multiply(stride, states, p, h, spread.data());
    const double variance =
        std::inner_product(h, h + states, spread.data(), system.row_variance(row, track.priors[i]));
    if (!(variance > least_share * track.priors[i]))
      return std::numeric_limits<double>::quiet_NaN();
    determinant.multiply(variance);
    const double root = std::sqrt(variance);
    spread *= 1 / root;
    if (replay != nullptr) {
      surprise = data.row(row);
      std::copy_n(belief.means[0], stride * columns, replay->means[i * columns]);
      Eigen::Map<Vector>(replay->gains[i], stride) = spread * (1 / root);
      replay->innovations.col(i) = surprise * root;
      replay->variances[i] = variance;
    } else {
      ops.dots(stride, columns, belief.means[0], h, 0, surprise.data());
      for (Index j = 0; j < columns; ++j) {
        (*whitened)(row, j) = surprise[j] = (data(row, j) - surprise[j]) / root;
      }
    }
    ops.add_outer(stride, columns, belief.means[0], 1, spread.data(), surprise.data(),
                  belief.means[0]);
    ops.add_outer(stride, states, p, -1, spread.data(), spread.data(), belief.covariance[0]);
  }
  return determinant.value();
}

/// body(0) … body(count − 1), unrolled.
template <int count>
[[gnu::always_inline]] inline void unrolled(const auto& body) {
  if constexpr (count > 0) {
    unrolled<count - 1>(body);
    body(count - 1);
  }
}

/// The same for up to three states, whose covariance stays in registers.
template <int d, bool oscillates = false>
[[gnu::flatten]] double filter_narrow(const System& system, const Track& track, Belief& belief,
                                      const Matrix& data, Matrix* whitened, Replay* replay) {
  constexpr Index stride = 4;
  using Column = std::array<double, d>;
  const auto each_pair = [](const auto& body) {
    unrolled<d>([&](int j) { unrolled<d>([&](int k) { body(j, k); }); });
  };
  const Index columns = data.cols();
  std::array<Column, d> p{};
  each_pair([&](int j, int k) { p[j][k] = belief.covariance[j][k]; });
  LogProduct determinant;
  for (Index i = 0; i < track.count; ++i) {
    const Index row = track.first + i;
    const double* step = track.step(i);
    const double* h = step + loading * stride;
    const auto moved = [&](int j, const auto& v) {  // (A v)_j
      double sum = step[j] * v[j];
      unrolled<d>([&](int k) { sum = k > j ? sum + step[(k - j) * stride + j] * v[k] : sum; });
      if (oscillates && j > 0) sum += step[below_diagonal * stride + j] * v[j - 1];
      return sum;
    };
    const auto observed = [&](const Column& v) {  // hᵀv
      double sum = h[0] * v[0];
      unrolled<d - 1>([&](int k) { sum += h[k + 1] * v[k + 1]; });
      return sum;
    };
    std::array<Column, d> half{};
    each_pair([&](int j, int k) { half[j][k] = moved(j, p[k]); });
    each_pair([&](int j, int k) {
      if (k >= j)
        p[j][k] = p[k][j] = moved(k, half[j]) + step[(process_noise + k - j) * stride + j];
    });
    Column spread{};
    unrolled<d>([&](int j) { spread[j] = observed(p[j]); });
    const double variance = observed(spread) + system.row_variance(row, track.priors[i]);
    if (!(variance > least_share * track.priors[i]))
      return std::numeric_limits<double>::quiet_NaN();
    const double precision = 1 / variance;
    const double root = std::sqrt(variance);
    if (replay != nullptr) {
      each_pair([&](int j, int k) { replay->covariances[i * d + j][k] = p[j][k]; });
      unrolled<d>([&](int j) { replay->gains[i][j] = spread[j] * precision; });
      replay->variances[i] = variance;
    }
    for (Index c = 0; c < columns; ++c) {
      double* kept = belief.means[c];
      Column mean{};
      unrolled<d>([&](int j) { mean[j] = moved(j, kept); });
      const double surprise =
          replay != nullptr ? data(row, c) * root : data(row, c) - observed(mean);
      unrolled<d>([&](int j) { kept[j] = mean[j] + spread[j] * precision * surprise; });
      if (replay != nullptr) {
        unrolled<d>([&](int j) { replay->means[i * columns + c][j] = mean[j]; });
        replay->innovations(c, i) = surprise;
      } else {
        (*whitened)(row, c) = surprise * (root * precision);
      }
    }
    each_pair([&](int j, int k) { p[j][k] -= spread[j] * spread[k] * precision; });
    determinant.multiply(variance);
  }
  each_pair([&](int j, int k) { belief.covariance[j][k] = p[j][k]; });
  return determinant.value();
}

auto filter_for(const System& system) {
  switch (system.states) {
    case 1: return filter_narrow<1>;
    case 2: return system.oscillates ? filter_narrow<2, true> : filter_narrow<2>;
    case 3: return system.oscillates ? filter_narrow<3, true> : filter_narrow<3>;
    default: return filter_wide;
  }
}

/// Runs use(k, buffer) for k = 0, 1, … in turn, each after make(k, buffer). The next batch is made
/// on other threads while one is in use.
template <typename Buffer>
void pipeline(Index count, Index batch, const Buffer& empty, const auto& make, const auto& use) {
  if (count <= batch) {
    Buffer buffer = empty;
    for (Index k = 0; k < count; ++k) {
      make(k, buffer);
      use(k, buffer);
    }
    return;
  }
  std::vector<Buffer> buffers(2 * batch, empty);
  parallel_region([&] {
    for (Index start = -batch; start < count; start += batch) {
      // Making is the longer job, so it comes in parts that the thread in use can join.
      const Index parts = std::min<Index>(batch, 8);
      parallel_for(1 + parts, [&](Index item) {
        const Index first = item == 0 ? start : start + batch + (item - 1) * batch / parts;
        const Index last = std::min(start + batch + item * batch / parts, count);
        for (Index k = std::max<Index>(first, 0); k < last; ++k) {
          item == 0 ? use(k, buffers[k % (2 * batch)]) : make(k, buffers[k % (2 * batch)]);
        }
      });
    }
  });
}

/// Enough segments for a task to be worth handing over.
Index batch_for(const System& system) { return 1 + 1024 / (system.stride * system.stride); }

}  // namespace

Track::Track(const System& system)
    : steps(system.stride, step_columns * (system.segment_length + 1)),
      clock(system.segment_length + 2),
      priors(system.segment_length) {}

void Track::load(const System& system, Index segment) {
  const Index rows = system.series->size();
  const double* times = system.series->times();
  first = segment * system.segment_length;
  count = std::min(system.segment_length, rows - first);
  for (Index i = 0; i < count + 2; ++i)
    clock[i] = times[std::clamp<Index>(first + i - 1, 0, rows - 1)];
  priors.setZero();
  system.set_transitions(clock.data(), count + 1, steps[0]);
  system.set_loadings(first, count, steps[0], priors.data());
}

Replay::Replay(const System& system, Index columns)
    : Track(system),
      covariances(system.stride, system.states * system.segment_length),
      means(system.stride, columns * system.segment_length),
      gains(system.stride, system.segment_length),
      innovations(Matrix::Zero(columns, system.segment_length)),
      variances(Vector::Zero(system.segment_length)) {}

std::optional<Filter> Filter::run(std::shared_ptr<const System> system, Matrix columns) {
  Filter filter;
  const Index stride = system->stride;
  const Index width = columns.cols();
  filter.covariances_.resize(stride * system->states, system->segments());
  filter.means_.resize(stride * system->segments(), width);
  Belief belief{system->initial(), Panel(stride, width)};
  pipeline(
      system->segments(), batch_for(*system), Track(*system),
      [&](Index segment, Track& track) { track.load(*system, segment); },
      [&](Index segment, const Track& track) {
        if (std::isnan(filter.log_determinant_)) return;
        std::copy_n(belief.covariance[0], stride * system->states,
                    filter.covariances_.col(segment).data());
        filter.means_.middleRows(segment * stride, stride) =
            Eigen::Map<const Matrix>(belief.means[0], stride, width);
        filter.log_determinant_ +=
            filter_for(*system)(*system, track, belief, columns, &columns, nullptr);
      });
  if (!std::isfinite(filter.log_determinant_)) return std::nullopt;
  filter.system_ = std::move(system);
  filter.whitened_ = std::move(columns);
  return filter;
}

Filter Filter::combined(const Matrix& weights) && {
  whitened_ = product(whitened_, weights);
  means_ = product(means_, weights);
  return std::move(*this);
}

void Filter::replay(Index segment, Replay& into) const {
  const Index stride = system_->stride;
  Belief belief{Panel(stride, system_->states), Panel(stride, columns())};
  std::copy_n(covariances_.col(segment).data(), covariances_.rows(), belief.covariance[0]);
  Eigen::Map<Matrix>(belief.means[0], stride, columns()) =
      means_.middleRows(segment * stride, stride);
  into.load(*system_, segment);
  filter_for (*system_)(*system_, into, belief, whitened_, nullptr, &into);
}

Adjoint::Adjoint(const System& system, Index columns, bool with_information)
    : has_information(with_information),
      pull(system.stride, columns),
      information(system.stride, with_information ? system.states : 0),
      alpha(Vector::Zero(columns)),
      informed_gain(system.stride, 2) {}

void Adjoint::step_back(const System& system, const Replay& replay, Index i) {
  const Algebra& ops = system.ops();
  const Index stride = system.stride;
  const Index states = system.states;
  const double* h = replay.step(i) + loading * stride;
  const double* gain = replay.gains[i];
  const double own = 1 / replay.variances[i];
  ops.retreat(stride, alpha.size(), replay.step(i + 1), pull[0]);
  ops.dots(stride, alpha.size(), pull[0], gain, 0, alpha.data());
  for (Index j = 0; j < alpha.size(); ++j) alpha[j] = replay.innovations(j, i) * own - alpha[j];
  ops.add_outer(stride, alpha.size(), pull[0], 1, h, alpha.data(), pull[0]);
  if (!has_information) return;

  // One side after the other: the second then removes most of the first's rounding.
  double* n = information[0];
  double* rest = informed_gain[1];
  ops.retreat_both(stride, states, replay.step(i + 1), n);
  ops.dots(stride, states, n, gain, 0, informed_gain[0]);
  precision = std::inner_product(gain, gain + states, informed_gain[0], own);
  ops.add_outer(stride, states, n, -1, h, informed_gain[0], n);
  ops.multiply(stride, states, n, gain, rest);
  for (Index j = 0; j < states; ++j) rest[j] -= h[j] * own;
  ops.add_outer(stride, states, n, -1, rest, h, n);
}

void sweep_back(const Filter& filter, Adjoint& adjoint,
                const std::function<void(const Replay&, Index)>& visit) {
  const System& system = filter.system();
  pipeline(
      system.segments(), std::max<Index>(batch_for(system) / filter.columns(), 1),
      Replay(system, filter.columns()),
      [&](Index k, Replay& replay) { filter.replay(system.segments() - 1 - k, replay); },
      [&](Index, const Replay& replay) {
        for (Index i = replay.count - 1; i >= 0; --i) {
          adjoint.step_back(system, replay, i);
          visit(replay, i);
        }
      });
}

}  // namespace kriga::state_space
