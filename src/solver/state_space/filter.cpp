#include "solver/state_space/filter.hpp"

#include <cmath>

#include "numeric/threads.hpp"

namespace kriga::state_space {

Track::Track(const System& system)
    : steps(system.stride, step_columns * (system.segment_length + 1)),
      clock(system.segment_length + 2),
      distances(system.segment_length + 1, std::ssize(system.blocks)) {}

void Track::load(const System& system, Index segment) {
  const Index rows = system.series->size();
  const double* times = system.series->times();
  first = segment * system.segment_length;
  count = std::min(system.segment_length, rows - first);
  clock[0] = times[std::max<Index>(first - 1, 0)];
  std::copy_n(times + first, count, &clock[1]);
  clock[count + 1] = times[std::min(first + count, rows - 1)];
  system.set_transitions(clock.data(), count + 1, steps[0], &distances);
  system.set_loadings(first, count, steps[0]);
}

Replay::Replay(const System& system, Index columns)
    : Track(system),
      covariances(system.stride, system.states * system.segment_length),
      means(system.stride, columns * system.segment_length),
      gains(system.stride, system.segment_length),
      innovations(columns, system.segment_length),
      variances(system.segment_length) {}

Filter::Filter(std::shared_ptr<const Gains> gains, Index columns, bool lasting)
    : gains_(std::move(gains)),
      whitened_(system().series->size(), columns),
      means_(lasting ? system().stride * system().segments() : 0, columns) {}

Columns Filter::begin(const Track& track, const std::vector<const double*>& from, Panel& means) {
  const Index stride = system().stride;
  if (means_.size() > 0) {
    means_.middleRows(track.first / system().segment_length * stride, stride) =
        Matrix::Map(means[0], stride, columns());
  }
  return {columns(),       means[0], from.data(), track.first, whitened_.data() + track.first,
          whitened_.rows()};
}

std::optional<Filter> Filter::run(std::shared_ptr<const System> of,
                                  const std::vector<const double*>& columns, bool lasting) {
  const auto gains = std::make_shared<Gains>(Gains{std::move(of)});
  const System& system = *gains->system;
  if (lasting) {
    gains->spreads.resize(system.spread_spacing(), system.series->size());
    gains->variances.resize(system.series->size());
    gains->covariances.resize(system.stride * system.states, system.segments());
  }
  Filter filter(gains, std::ssize(columns), lasting);
  Vector determinants(system.segments());
  sweep(system, true, {system.initial(), Panel(system.stride, filter.columns())}, [&] {
    return [&, track = Track(system), work = Matrix(system.segment_length, 3 + system.stride)](
               Index segment, Carried& belief) mutable {
      track.load(system, segment);
      auto priors = work.col(0).setZero();
      for (const Block& block : system.blocks)
        block.add_variances(std::span(&track.clock[1], track.count), priors.data());
      system.set_row_variances(track.first, priors.head(track.count), work.col(1).data());
      Filtering job{work.col(1).data(), priors.data(), work.col(3).data(), work.col(2).data()};
      if (lasting) {
        gains->covariances.col(segment) = belief.square.all();
        job.spreads = gains->spreads.data() + track.first * gains->spreads.rows();
        job.variances = &gains->variances[track.first];
      }
      determinants[segment] =
          system.ops().filter({system, track.count, track.step(0)}, job, belief.square[0],
                              filter.begin(track, columns, belief.columns));
      // No later segment may build on this one.
      if (std::isnan(determinants[segment])) belief.square.all().setConstant(determinants[segment]);
    };
  });
  gains->log_determinant = determinants.sum();
  if (!std::isfinite(gains->log_determinant)) return std::nullopt;
  return filter;
}

Filter Filter::of(const std::vector<const double*>& columns) const {
  const System& system = this->system();
  Filter other(gains_, std::ssize(columns), true);
  sweep(system, true, {Panel(system.stride, 0), Panel(system.stride, other.columns())}, [&] {
    return [&, track = Track(system)](Index segment, Carried& belief) mutable {
      track.load(system, segment);
      system.ops().whiten(stretch(track, 0, track.count),
                          other.begin(track, columns, belief.columns));
    };
  });
  return other;
}

Filter Filter::combined(const Matrix& weights) const {
  Filter other(gains_, weights.cols(), true);
  const auto combine = [&](const Matrix& columns, Matrix& out) {
    parallel_blocks(out.rows(), 1 << 15, [&](Index first, Index count) {
      for (Index j = 0; j < out.cols(); ++j)
        out.col(j).segment(first, count).noalias() =
            columns.middleRows(first, count) * weights.col(j);
    });
  };
  combine(whitened_, other.whitened_);
  combine(means_, other.means_);
  return other;
}

Stretch Filter::stretch(const Track& track, Index i, Index count) const {
  const Index row = track.first + i;
  return {system(), count, track.step(i), gains_->spreads.data() + row * gains_->spreads.rows(),
          &gains_->variances[row]};
}

void Filter::recall(Index segment, Carried& into) const {
  const Index stride = system().stride;
  into.square.all() = gains_->covariances.col(segment);
  Matrix::Map(into.columns[0], stride, into.columns.columns()) =
      means_.block(segment * stride, 0, stride, into.columns.columns());
}

void Filter::replay(Index segment, Replay& into) const {
  const System& system = this->system();
  Carried belief{Panel(system.stride, system.states), Panel(system.stride, columns())};
  recall(segment, belief);
  into.load(system, segment);
  system.ops().replay(stretch(into, 0, into.count), belief.square[0],
                      {columns(), belief.columns[0], columns_of(whitened_).data(), into.first},
                      {into.means[0], into.covariances[0], into.count});
  for (Index i = 0, row = into.first; i < into.count; ++i, ++row) {
    const double variance = into.variances[i] = gains_->variances[row];
    for (Index j = 0; j < system.states; ++j) into.gains[i][j] = gains_->spreads(j, row) / variance;
    into.innovations.col(i) = whitened_.row(row) * std::sqrt(variance);
  }
}

Carried last_adjoint(const Filter& filter, bool with_information) {
  const System& system = filter.system();
  return {Panel(system.stride, with_information ? system.states : 0),
          Panel(system.stride, filter.columns())};
}

void Retreat::operator()(const Track& track, Index i, Index count, Carried& adjoint, Matrix* solved,
                         const Findings& findings) const {
  const System& system = filter_.system();
  const Index row = track.first + i;
  const bool informed = adjoint.square.all().size() > 0 || system.states == 0;
  system.ops().smooth(filter_.stretch(track, i, count), informed ? adjoint.square[0] : nullptr,
                      {std::ssize(from_), adjoint.columns[0], from_.data(), row,
                       solved != nullptr ? solved->data() + row : nullptr, system.series->size()},
                      findings);
}

}  // namespace kriga::state_space
