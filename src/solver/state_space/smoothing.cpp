#include "solver/state_space/smoothing.hpp"

#include <numeric>

#include "numeric/statistics.hpp"

namespace kriga::state_space {
namespace {

/// Evaluates a functional between two rows.
class Interpolator {
 public:
  Interpolator(const System& system, const Matrix& x, Index columns, Functional functional,
               Smoothed& out)
      : system_(system),
        x_(x),
        functional_(functional),
        out_(out),
        steps_(system.stride, 2 * step_columns),
        work_(system.stride, 5),
        means_(columns) {}

  /// At a time t from row i of `replay` on; for i = −1, before all rows. The adjoint has come back
  /// to row i + 1, but never to the first: the rounding in its N would meet the prior's variance.
  void evaluate(double t, const Replay& replay, Index i, const Carried& adjoint, Index into) {
    const Index stride = system_.stride;
    const Index states = system_.states;
    const Series& series = *system_.series;
    const Index row = replay.first + i;
    const std::array clock = {i < 0 ? t : series.times()[row], t,
                              row + 1 == series.size() ? t : series.times()[row + 1]};
    system_.set_transitions(clock.data(), 2, steps_[0]);
    double* ell = work_[0];
    double* u = work_[1];
    double* c = work_[2];
    set_functional(t, into, ell);
    auto means = out_.means.row(into);
    double variance = 0;
    if (i >= 0) {
      std::copy_n(ell, stride, u);
      ops_.retreat(stride, 1, steps_[0], u);
      ops_.dots(stride, states, replay.covariances[i * states], u, 0, c);
      const double* gain = replay.gains[i];
      const double along = std::inner_product(u, u + states, gain, 0.0);
      for (Index j = 0; j < states; ++j) c[j] -= along * replay.variances[i] * gain[j];
      ops_.dots(stride, means_.size(), replay.means[i * means_.size()], u, 0, means_.data());
      means = means_ + along * replay.innovations.col(i);
      ops_.advance(stride, 1, steps_[0], c);
      const double* q = steps_[process_noise];
      for (Index j = 0; j < states; ++j) {
        c[j] += q[j] * ell[j] + q[stride + j] * ell[j + 1] + q[2 * stride + j] * ell[j + 2] +
                q[stride + j - 1] * ell[j - 1] + q[2 * stride + j - 2] * ell[j - 2];
      }
      variance = std::inner_product(c, c + states, ell, 0.0);
    } else {
      apply_prior(t, t, ell, c);
      variance = std::inner_product(c, c + states, ell, 0.0);
      apply_prior(series.times()[0], t, ell, c);
      const double along =
          std::inner_product(c, c + states, replay.step(0) + loading * stride, 0.0);
      means = along / replay.variances[0] * replay.innovations.col(0);
      variance -= along * along / replay.variances[0];
      for (Index j = 0; j < states; ++j) c[j] -= along * replay.gains[0][j];
      if (functional_.linked) out_.with_first_row[into] = along / std::sqrt(replay.variances[0]);
    }
    const double* onward = i >= 0 ? steps_[step_columns] : replay.step(1);
    if (functional_.linked) std::copy_n(c, states, out_.leaving.col(into).data());
    ops_.advance(stride, 1, onward, c);
    ops_.dots(stride, means_.size(), adjoint.columns[0], c, 0, means_.data());
    means += means_;
    if (!functional_.with_variance) return;
    ops_.dots(stride, states, adjoint.square[0], c, 0, u);
    out_.variances[into] = std::max(variance - std::inner_product(c, c + states, u, 0.0), 0.0);
    if (!functional_.linked) return;
    ops_.retreat(stride, 1, onward, u);
    for (Index j = 0; j < states; ++j) out_.arriving(j, into) = (i >= 0 ? ell[j] : 0) - u[j];
  }

 private:
  /// out ← Cov(z(later), z(t)) ℓ, under the prior.
  void apply_prior(double later, double t, const double* ell, double* out) const {
    for (const Block& block : system_.blocks) {
      const Eigen::Matrix3d chain = block.covariance(later, t);
      for (Index c = 0; c < block.chains; ++c) {
        const Vector::ConstMapType own(ell + block.head(c), block.order);
        for (int j = 0; j < block.order; ++j) {
          out[block.head(c) + j] = chain.row(j).head(block.order).dot(own);
        }
      }
      block.for_each_renewed(t, later, [&](Index c) { out[block.head(c)] = 0; });
    }
  }

  void set_functional(double t, Index point, double* ell) {
    for (const Block& block : system_.blocks) {
      if (functional_.node >= 0 && block.product->node != functional_.node) continue;
      if (!functional_.slope) {
        block.features({&t, 1}, x_, point, {ell + block.first, block.order});
        continue;
      }
      // (φ g)' = φ' g + φ · rate · (F z)₀
      double* unit = work_[3];
      double* turning = work_[4];
      block.features({&t, 1}, x_, point, {unit}, true);
      block.turning(t, {unit}, {turning});
      const double amplitude = block.amplitude(t);
      const auto& drift = block.dynamics->drift[0];
      const double growth = block.amplitude_slope(t) + block.rate * drift[0] * amplitude;
      for (Index c = 0; c < block.chains; ++c) {
        ell[block.head(c)] = growth * unit[c] + amplitude * turning[c];
        if (block.order > 1) ell[block.head(c) + 1] = block.rate * drift[1] * amplitude * unit[c];
      }
    }
  }

  const System& system_;
  ConstView x_;
  const Algebra& ops_ = system_.ops();
  Functional functional_;
  Smoothed& out_;
  Panel steps_;
  Panel work_;
  Vector means_;
};

/// Consecutive times, in their order, within one segment.
struct Visit {
  Index segment = 0;
  Index first = 0;
  Index end = 0;
};

std::vector<Visit> plan_visits(const System& system, const Vector& times,
                               const std::vector<Index>& order) {
  constexpr Index most_times = 4096;
  const double* known = system.series->times();
  const double* after = known;
  std::vector<Visit> visits;
  for (Index k = 0; k < times.size(); ++k) {
    const double* end = known + system.series->size();
    if (after != end && *after <= times[order[k]]) {
      after = std::upper_bound(after, end, times[order[k]]);
    }
    const Index segment = std::max<Index>(after - known - 1, 0) / system.segment_length;
    if (visits.empty() || visits.back().segment != segment ||
        k - visits.back().first == most_times) {
      visits.push_back({segment, k});
    }
    visits.back().end = k + 1;
  }
  return visits;
}

}  // namespace

const Smoothing::Backward& Smoothing::backward(bool with_information) const {
  return (with_information ? informed_ : pulled_).get([&] {
    const System& system = filter_.system();
    const Index rows = system.series->size();
    const Carried last = last_adjoint(filter_, with_information);
    Backward all{Matrix(rows, filter_.columns()), Vector(with_information ? rows : 0),
                 Matrix(last.columns.all().size(), system.segments()),
                 Matrix(last.square.all().size(), system.segments())};
    sweep(system, false, last, [&] {
      return [&, retreat = Retreat(filter_), track = Track(system)](Index segment,
                                                                    Carried& adjoint) mutable {
        track.load(system, segment);
        retreat(track, 0, track.count, adjoint, &all.solved,
                {.precisions = with_information ? &all.precisions[track.first] : nullptr});
        all.pulls.col(segment) = adjoint.columns.all();
        all.informations.col(segment) = adjoint.square.all();
      };
    });
    return all;
  });
}

Smoothed Smoothing::at(const Matrix& x, Functional functional) const {
  const System& system = filter_.system();
  const Vector times = system.series->products.times(x);
  const double* known = system.series->times();
  const Index last = system.segments() - 1;
  const std::vector<Index> order = sorted_order(times);
  const std::vector<Visit> visits = plan_visits(system, times, order);
  const bool informed = functional.with_variance;
  const Backward* later =
      !visits.empty() && visits.front().segment < last ? &backward(informed) : nullptr;
  Smoothed result{Matrix(times.size(), filter_.columns()), Vector::Zero(times.size())};
  if (functional.linked) {
    result.leaving = result.arriving = Matrix(system.states, times.size());
    result.with_first_row.setZero(times.size());
  }
  const Index share = 1 + std::ssize(visits) / 64;
  parallel_blocks(std::ssize(visits), share, [&](Index first, Index count) {
    Replay replay(system, filter_.columns());
    const Retreat retreat(filter_);
    Carried adjoint = last_adjoint(filter_, informed);
    Interpolator interpolator(system, x, filter_.columns(), functional, result);
    for (const Visit& visit : std::span(visits).subspan(first, count)) {
      check_interrupt();
      filter_.replay(visit.segment, replay);
      if (const Index next = visit.segment + 1; next <= last) {
        adjoint.columns.all() = later->pulls.col(next);
        if (informed) adjoint.square.all() = later->informations.col(next);
      } else {
        adjoint = last_adjoint(filter_, informed);
      }
      Index i = replay.count - 1;
      for (Index k = visit.end - 1; k >= visit.first; --k) {
        const double t = times[order[k]];
        const Index from = i;
        while (i > 0 && t < known[replay.first + i]) --i;
        if (i < from) retreat(replay, i + 1, from - i, adjoint);
        interpolator.evaluate(t, replay, t < known[0] ? -1 : i, adjoint, order[k]);
      }
    }
  });
  return result;
}

}  // namespace kriga::state_space
