#include "solver/state_space/gradient.hpp"

namespace kriga::state_space {
namespace {

/// The derivatives by each block's changes, summed over the rows.
class SlopeSums {
 public:
  explicit SlopeSums(const System& system)
      : system_(system),
        sums_(system.blocks.size()),
        row_sums_(system.row_slopes.size()),
        work_(system.stride, 4) {
    for (const Block& block : system.blocks) {
      intensities_.push_back(2 * block.stationary()[block.order - 1][block.order - 1]);
    }
  }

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
      for (Index c = 0; c < block.chains; ++c) {
        const Index head = block.head(c);
        const double part = by_loading[head] * h[head];
        sums[by_amplitude] += part + 2 * system_.jitter * by_variance * h[head] * h[head];
        if (block.period == 0) continue;
        sums[by_sharpness] += part * block.sharpening[(c + 1) / 2];
        sums[by_period] -=
            by_loading[head] * block.phase(t) * Block::turned(h + block.first, block.order, c);
      }
      if (const double x = block.distance(replay.gaps[i]); x > 0) {
        sums[by_length] -= x * by_distance(block, intensities_[b], p, adjoint);
      }
    }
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
  double by_distance(const Block& block, double intensity, const double* p,
                     const Adjoint& adjoint) {
    const Index stride = system_.stride;
    const double* smoothed = work_[0];
    const double* r = adjoint.pull[0];
    const double* n = adjoint.information[block.first];
    double* own = work_[2];   // (P N)_jj
    double* next = work_[3];  // (P N)_{j+1,j}
    p += block.first * stride;
    ops_.dots(stride, block.states(), n, p, stride, own);
    if (block.order > 1) ops_.dots(stride, block.states() - 1, n, p + stride, stride, next);
    double sum = 0;
    for (Index c = 0, k = 0; c < block.chains; ++c) {
      for (int level = 1; level <= block.order; ++level, ++k) {
        const Index j = block.first + k;
        sum += own[k] - r[j] * smoothed[j] +
               (level < block.order ? r[j] * smoothed[j + 1] - next[k]
                                    : intensity * (r[j] * r[j] - n[k * stride + j]) / 2);
      }
    }
    return sum;
  }

  const System& system_;
  const Algebra& ops_ = algebra();
  std::vector<std::array<double, change_count>> sums_;
  std::vector<double> intensities_;
  std::vector<double> row_sums_;
  Panel work_;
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
