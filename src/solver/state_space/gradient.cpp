#include "solver/state_space/gradient.hpp"

#include <numeric>

namespace kriga::state_space {
namespace {

/// One segment's derivatives: by each block's changes, and then along each of the row slopes.
class SegmentSlopes {
 public:
  SegmentSlopes(const Filter& filter, const Wanted& wanted, LikelihoodSlopes& found)
      : filter_(filter),
        system_(filter.system()),
        wanted_(wanted),
        found_(found),
        has_shape_(std::ranges::any_of(
            system_.blocks,
            [&](const Block& one) { return !wanted.empty() && one.takes(by_shape, wanted); })),
        retreat_(filter),
        track_(system_),
        belief_{Panel(stride_, states_), Panel(stride_, 1)},
        probes_(stride_, length_),
        excesses_(stride_, 3 * length_),
        means_(stride_, length_),
        covariances_(stride_, states_ * (has_shape_ ? length_ : 1)),
        adjoints_(stride_, has_shape_ ? (1 + states_) * (length_ + 1) : 0),
        work_(stride_, std::max<Index>(length_, 4)),
        by_variance_(length_),
        priors_(length_) {}

  void take(Index segment, Carried& adjoint, Eigen::Ref<Vector> out) {
    track_.load(system_, segment);
    const Index first = track_.first;
    const Index count = track_.count;
    Findings findings{.precisions = &found_.precisions[first]};
    if (wanted_.empty()) return retreat_(track_, 0, count, adjoint, &found_.solved, findings);
    findings.probes = probes_[0];
    findings.excesses = excesses_[0];
    if (has_shape_) {
      findings.adjoints = adjoints_[0];
      std::copy_n(adjoint.columns[0], stride_, adjoint_at(count));
      std::ranges::copy(adjoint.square.all(), adjoint_at(count) + stride_);
    }
    retreat_(track_, 0, count, adjoint, &found_.solved, findings);
    filter_.recall(segment, belief_);
    const double* whitened = filter_.whitened().data();
    ops_.replay(filter_.stretch(track_, 0, count), belief_.square[0],
                {1, belief_.columns[0], &whitened, first},
                {means_[0], covariances_[0], has_shape_ ? count : 1, probes_[0]});

    auto by_variance = by_variance_.head(count);
    by_variance = (found_.solved.col(0).segment(first, count).cwiseAbs2() -
                   found_.precisions.segment(first, count)) /
                  2;
    out.setZero();
    Index k = 0;
    for (Index b = 0; b < std::ssize(system_.blocks); ++b, k += change_count)
      add_block(b, adjoint, &out[k]);
    for (const auto& [parameter, slope] : system_.row_slopes) {
      out[k++] = slope.common * by_variance.sum() +
                 (slope.own ? by_variance.dot(slope.own->segment(first, count)) : 0);
    }
  }

 private:
  double* adjoint_at(Index i) { return adjoints_[i * (1 + states_)]; }

  void add_block(Index b, const Carried& adjoint, double* sums) {
    const Block& block = system_.blocks[b];
    const std::span times(&track_.clock[1], track_.count);
    const bool moves = block.takes(by_length, wanted_);
    if (track_.first == 0)
      track_.distances(0, b) = block.distance(block.anchor.value_or(times[0]), times[0]);
    const auto add = block.order == 1   ? &SegmentSlopes::add_chains<1>
                     : block.order == 2 ? &SegmentSlopes::add_chains<2>
                                        : &SegmentSlopes::add_chains<3>;
    (this->*add)(block, moves ? track_.distances.col(b).data() : nullptr, sums);
    if (moves)
      sums[by_length] -=
          track_.distances.col(b).head(track_.count).sum() * first_drift(block, adjoint);
    if (system_.jitter > 0) {
      block.add_variances(times, priors_.setZero().data());
      sums[by_amplitude] +=
          2 * system_.jitter * by_variance_.head(track_.count).dot(priors_.head(track_.count));
    }
    if (block.takes(by_period, wanted_)) {
      const Slots moved{work_[0], 1, stride_};
      block.stretched(
          times, {track_.steps[loading] + block.first, block.order, step_columns * stride_}, moved);
      for (Index i = 0; i < track_.count; ++i) {
        const Eigen::InnerStride<> heads(block.order);
        sums[by_period] += Vector::Map(probes_[i] + block.first, block.chains, heads)
                               .dot(Vector::Map(&moved(i, 0), block.chains));
      }
    }
    for (Index i = 0; i < track_.count && block.takes(by_shape, wanted_); ++i)
      sums[by_shape] += by_next_step(block, track_.distances(i + 1, b), i);
  }

  /// Turns the probes into ∂ log p/∂h. It adds what acts through the sizes of h, and unless x is
  /// null what acts through the steps' distances, but for T at the first row.
  template <int order>
  void add_chains(const Block& block, const double* x, double* sums) {
    const ChainMatrix drift = block.dynamics->drift;
    const double intensity = block.dynamics->intensity;
    const double* alpha = &found_.solved(track_.first, 0);
    const Index stride = stride_;
    const Index count = track_.count;
    for (Index c = 0; c < block.chains; ++c) {
      const Index head = block.head(c);
      double sizes = 0;
      double change = 0;  // Of T, since the first row.
      double lengths = 0;
      for (Index i = 0; i < count; ++i) {
        const double* step = track_.step(i) + head;
        const double* excess = excesses_[3 * i] + head;
        double* probe = probes_[i] + head;
        const double* mean = means_[i] + head;
        const double h = step[loading * stride];
        const double by_head = probe[0] += alpha[i] * mean[0];
        sizes += h * by_head;
        if (x == nullptr) continue;
        const auto entry = [&](const double* bands, int j, int k) {
          return bands[std::abs(j - k) * stride + std::min(j, k)];
        };
        double noise = 0;
#pragma GCC unroll 3
        for (int j = 0; j < order; ++j) {
#pragma GCC unroll 3
          for (int k = 0; k < order; ++k) {
            if (order == 3 && (k < j || k > j + 1)) continue;
            double both = 0;
#pragma GCC unroll 3
            for (int l = 0; l < order; ++l)
              both += entry(excess, j, l) * entry(step + process_noise * stride, k, l);
            noise += drift[j][k] * both;
          }
        }
        if (i > 0) change += noise;
        lengths += x[i] * (change + intensity / 2 * excess[order - 1]);
        change -= h * (drift[0][0] * by_head +
                       (order > 1 ? drift[0][1] * (probe[1] + alpha[i] * mean[1]) : 0));
      }
      sums[by_amplitude] += sizes;
      sums[by_sharpness] += sizes * block.sharpening_of(c);
      sums[by_length] -= lengths;
    }
  }

  /// T at the segment's first row.
  double first_drift(const Block& block, const Carried& adjoint) {
    const ChainMatrix& drift = block.dynamics->drift;
    const double* r = adjoint.columns[0] + block.first;
    const double* n = adjoint.square[block.first];
    const double* p = covariances_[block.first];
    double* smoothed = work_[0];
    double* own = work_[1];     // (P N)_jj
    double* next = work_[2];    // (P N)_{j+1,j}
    double* before = work_[3];  // (P N)_{j,j+1}
    ops_.dots(stride_, block.states(), p, adjoint.columns[0], 0, smoothed);
    for (Index j = 0; j < block.states(); ++j) smoothed[j] += means_[0][block.first + j];
    ops_.dots(stride_, block.states(), n, p, stride_, own);
    if (block.order > 1) ops_.dots(stride_, block.states() - 1, n, p + stride_, stride_, next);
    if (drift[1][0] != 0) ops_.dots(stride_, block.states() - 1, n + stride_, p, stride_, before);
    double sum = 0;
    for (Index c = 0, j = 0; c < block.chains; ++c) {
      if (drift[1][0] != 0) sum += drift[1][0] * (r[j + 1] * smoothed[j] - before[j]);
      for (int k = 0; k < block.order; ++k, ++j) {
        sum += drift[k][k] * (r[j] * smoothed[j] - own[j]);
        if (k + 1 < block.order) sum += drift[k][k + 1] * (r[j] * smoothed[j + 1] - next[j]);
      }
    }
    return sum;
  }

  /// What the shape does through the step of distance x from row i to the next.
  double by_next_step(const Block& block, double x, Index i) {
    if (x == 0) return 0;
    const Dynamics::Step slope = block.dynamics->step_by_shape(x);
    const Stretch row = filter_.stretch(track_, i, 1);
    const double variance = row.variances[0];
    const double pull = filter_.whitened()(track_.first + i, 0) / std::sqrt(variance);
    const double* r = adjoint_at(i + 1);
    double* moved = work_[0];  // A column of A P.
    double sum = 0;
    for (Index c = 0; c < block.chains; ++c) {
      for (int k = 0; k < block.order; ++k) {
        const Index j = block.head(c) + k;
        const double* p = covariances_[i * states_ + j];
        const double gain = row.spreads[j] / variance;
        for (Index l = 0; l < states_; ++l) moved[l] = p[l] - gain * row.spreads[l];
        ops_.advance(stride_, 1, track_.step(i + 1), moved);
        const double smoothed =
            std::inner_product(r, r + states_, moved, means_[i][j] + row.spreads[j] * pull);
        for (int own = 0; own < block.order; ++own) {
          const Index l = block.head(c) + own;
          const double* n = r + (1 + l) * stride_;
          sum += slope.transition[own][k] *
                     (r[l] * smoothed - std::inner_product(n, n + states_, moved, 0.0)) +
                 slope.noise[std::min(own, k)][std::max(own, k)] * (r[l] * r[j] - n[j]) / 2;
        }
      }
    }
    return sum;
  }

  const Filter& filter_;
  const System& system_;
  const Wanted& wanted_;
  LikelihoodSlopes& found_;
  const Algebra& ops_ = system_.ops();
  Index stride_ = system_.stride;
  Index states_ = system_.states;
  Index length_ = system_.segment_length;
  bool has_shape_;
  Retreat retreat_;
  Track track_;
  Carried belief_;
  Panel probes_;
  Panel excesses_;
  Panel means_;
  Panel covariances_;
  Panel adjoints_;
  Panel work_;
  Vector by_variance_;  ///< ∂ log p/∂R
  Vector priors_;
};

}  // namespace

LikelihoodSlopes differentiate(const Filter& residual, const Wanted& wanted) {
  const System& system = residual.system();
  const Index rows = system.series->size();
  LikelihoodSlopes found{Vector::Zero(std::ssize(wanted)), Matrix(rows, residual.columns()),
                         Vector(rows)};
  Matrix parts(change_count * std::ssize(system.blocks) + std::ssize(system.row_slopes),
               system.segments());
  sweep(system, false, last_adjoint(residual, true), [&] {
    return [&, slopes = std::make_shared<SegmentSlopes>(residual, wanted, found)](
               Index segment, Carried& adjoint) {
      slopes->take(segment, adjoint, parts.col(segment));
    };
  });
  if (wanted.empty()) return found;
  const Vector sums = parts.rowwise().sum();
  Index k = 0;
  for (const Block& block : system.blocks) {
    for (const auto& [parameter, change, factor] : block.effects) {
      if (wanted[parameter]) found.gradient[parameter] += factor * sums[k + change];
    }
    k += change_count;
  }
  for (const auto& [parameter, slope] : system.row_slopes) {
    if (wanted[parameter]) found.gradient[parameter] += (1 + system.jitter) * sums[k];
    ++k;
  }
  return found;
}

}  // namespace kriga::state_space
