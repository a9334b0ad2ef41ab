#include "solver/state_space/gradient.hpp"

#include <numeric>

namespace kriga::state_space {
namespace {

/// The derivatives by each block's changes, summed over the rows.
class SlopeSums {
 public:
  explicit SlopeSums(const System& system)
      : system_(system),
        sums_(system.blocks.size()),
        row_sums_(system.row_slopes.size()),
        work_(system.stride, 6),
        later_(system.stride, 1 + system.states) {}

  void add(const Replay& replay, Index i, const Adjoint& adjoint) {
    const Index stride = system_.stride;
    const Index states = system_.states;
    const double* p = replay.covariances[i * states];
    const double* h = replay.step(i) + loading * stride;
    const double alpha = adjoint.alpha[0];
    double* smoothed = work_[0];
    double* by_loading = work_[1];
    ops_.dots(stride, states, p, adjoint.pull[0], 0, smoothed);
    ops_.multiply(stride, states, p, adjoint.informed_gain[0], by_loading);
    const double share = replay.variances[i] * adjoint.precision;
    for (Index j = 0; j < states; ++j) {
      smoothed[j] += replay.means[i * adjoint.alpha.size()][j];
      by_loading[j] += alpha * smoothed[j] - share * replay.gains[i][j];
    }
    const double by_variance = (alpha * alpha - adjoint.precision) / 2;
    for (std::size_t k = 0; k < row_sums_.size(); ++k) {
      row_sums_[k] += by_variance * system_.row_slopes[k].second[replay.first + i];
    }

    const double t = system_.series->times()[replay.first + i];
    for (std::size_t b = 0; b < sums_.size(); ++b) {
      const Block& block = system_.blocks[b];
      std::array<double, change_count>& sums = sums_[b];
      const double by_size = 2 * system_.jitter * by_variance * block.variance(t);
      for (Index c = 0; c < block.chains; ++c) {
        const Index head = block.head(c);
        const double part = by_loading[head] * h[head];
        sums[by_amplitude] += part + by_size * h[head] * h[head];
        if (block.chains == 1) continue;
        sums[by_sharpness] += part * block.sharpening_of(c);
        sums[by_period] -=
            by_loading[head] * block.phase(t) * block.turned(h + block.first, block.order, c);
      }
      const double since = replay.first + i == 0 ? block.anchor.value_or(t) : replay.clock[i];
      if (const double x = block.distance(since, t); x > 0) {
        sums[by_length] -= x * by_distance(block, p, adjoint);
      }
      if (block.dynamics->has_shape) sums[by_shape] += by_next_step(block, replay, i, adjoint);
    }
    if (!system_.oscillates) return;
    std::copy_n(adjoint.pull[0], stride, later_[0]);
    std::copy_n(adjoint.information[0], stride * states, later_[1]);
  }

  Vector gradient(const Wanted& wanted) const {
    Vector result = Vector::Zero(std::ssize(wanted));
    for (std::size_t b = 0; b < sums_.size(); ++b) {
      system_.blocks[b].for_each_parameter([&](Index parameter, Change change, double factor) {
        if (wanted[parameter]) result[parameter] += factor * sums_[b][change];
      });
    }
    for (std::size_t k = 0; k < row_sums_.size(); ++k) {
      const Index parameter = system_.row_slopes[k].first;
      if (wanted[parameter]) result[parameter] += (1 + system_.jitter) * row_sums_[k];
    }
    return result;
  }

 private:
  double by_distance(const Block& block, const double* p, const Adjoint& adjoint) {
    const Index stride = system_.stride;
    const ChainMatrix& drift = block.dynamics->drift;
    const double* smoothed = work_[0] + block.first;
    const double* r = adjoint.pull[0] + block.first;
    const double* n = adjoint.information[block.first];
    double* own = work_[2];     // (P N)_jj
    double* next = work_[3];    // (P N)_{j+1,j}
    double* before = work_[4];  // (P N)_{j,j+1}
    p += block.first * stride;
    ops_.dots(stride, block.states(), n, p, stride, own);
    if (block.order > 1) ops_.dots(stride, block.states() - 1, n, p + stride, stride, next);
    if (drift[1][0] != 0) ops_.dots(stride, block.states() - 1, n + stride, p, stride, before);
    double sum = 0;
    for (Index c = 0, j = 0; c < block.chains; ++c) {
      if (drift[1][0] != 0) sum += drift[1][0] * (r[j + 1] * smoothed[j] - before[j]);
      for (int k = 0; k < block.order; ++k, ++j) {
        sum += drift[k][k] * (r[j] * smoothed[j] - own[j]) +
               (k + 1 < block.order ? drift[k][k + 1] * (r[j] * smoothed[j + 1] - next[j])
                                    : block.dynamics->intensity *
                                          (r[j] * r[j] - n[j * stride + block.first + j]) / 2);
      }
    }
    return sum;
  }

  /// What the shape does through the step from row i to the next.
  double by_next_step(const Block& block, const Replay& replay, Index i, const Adjoint& adjoint) {
    const double x = block.distance(replay.clock[i + 1], replay.clock[i + 2]);
    if (x == 0) return 0;
    const Index stride = system_.stride;
    const Index states = system_.states;
    const Dynamics::Step slope = block.dynamics->step_by_shape(x);
    const double* gain = replay.gains[i];
    const double* r = later_[0];
    double* moved = work_[5];  // A column of A P.
    double sum = 0;
    for (Index c = 0; c < block.chains; ++c) {
      for (int k = 0; k < block.order; ++k) {
        const Index j = block.head(c) + k;
        const double* p = replay.covariances[i * states + j];
        for (Index l = 0; l < states; ++l)
          moved[l] = p[l] - replay.variances[i] * gain[j] * gain[l];
        ops_.advance(stride, 1, replay.step(i + 1), moved);
        const double mean =
            replay.means[i * adjoint.alpha.size()][j] + gain[j] * replay.innovations(0, i);
        const double smoothed = std::inner_product(r, r + states, moved, mean);
        for (int row = 0; row < block.order; ++row) {
          const Index l = block.head(c) + row;
          const double* n = later_[1 + l];
          sum += slope.transition[row][k] *
                     (r[l] * smoothed - std::inner_product(n, n + states, moved, 0.0)) +
                 slope.noise[std::min(row, k)][std::max(row, k)] * (r[l] * r[j] - n[j]) / 2;
        }
      }
    }
    return sum;
  }

  const System& system_;
  const Algebra& ops_ = system_.ops();
  std::vector<std::array<double, change_count>> sums_;
  std::vector<double> row_sums_;
  Panel work_;
  Panel later_;  ///< r, and then N, of the row after.
};

}  // namespace

LikelihoodSlopes differentiate(const Filter& residual, const Wanted& wanted) {
  const System& system = residual.system();
  Adjoint adjoint(system, residual.columns(), true);
  SlopeSums sums(system);
  Matrix solved(system.series->size(), residual.columns());
  Vector precisions(solved.rows());
  sweep_back(residual, adjoint, [&](const Replay& replay, Index i) {
    solved.row(replay.first + i) = adjoint.alpha;
    precisions[replay.first + i] = adjoint.precision;
    if (!wanted.empty()) sums.add(replay, i, adjoint);
  });
  return {wanted.empty() ? Vector() : sums.gradient(wanted), std::move(solved),
          std::move(precisions)};
}

}  // namespace kriga::state_space
