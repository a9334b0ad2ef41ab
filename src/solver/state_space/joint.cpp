#include "solver/state_space/joint.hpp"

#include "kernel/blocks.hpp"
#include "numeric/statistics.hpp"

namespace kriga::state_space {
namespace {

/// Goes forward in time. A start before all rows is one just past the first.
class Passage {
 public:
  Passage(const Filter& filter, double start)
      : filter_(filter),
        system_(filter.system()),
        known_(system_.series->times()),
        now_(std::max(start, known_[0])),
        row_(std::upper_bound(known_ + 1, known_ + system_.series->size(), start) - known_),
        track_(system_),
        step_(system_.stride, step_columns),
        passed_(system_.stride, system_.states),
        seen_(system_.states),
        gain_(Vector::Zero(system_.stride)) {}

  /// Φ since the last call.
  Matrix go_to(double time) {
    const Algebra& ops = system_.ops();
    const Index stride = system_.stride;
    const Index states = system_.states;
    Eigen::Map<Matrix> passed(passed_[0], stride, states);
    passed.setIdentity();
    for (; row_ < system_.series->size() && known_[row_] <= time; ++row_) {
      if (row_ >= track_.first + track_.count) {
        check_interrupt();
        track_.load(system_, row_ / system_.segment_length);
      }
      const Index i = row_ - track_.first;
      const double* step = now_ == known_[row_ - 1] ? track_.step(i) : step_to(known_[row_]);
      now_ = known_[row_];
      ops.advance(stride, states, step, passed_[0]);
      ops.dots(stride, states, passed_[0], track_.step(i) + loading * stride, 0, seen_.data());
      const Stretch row = filter_.stretch(track_, i, 1);
      gain_.head(states) = Vector::Map(row.spreads, states) / row.variances[0];
      ops.subtract_outer(stride, states, gain_.data(), seen_.data(), passed_[0]);
    }
    ops.advance(stride, states, step_to(time), passed_[0]);
    now_ = time;
    return passed.topRows(states);
  }

 private:
  const double* step_to(double time) {
    const std::array clock = {now_, time};
    system_.set_transitions(clock.data(), 1, step_[0]);
    return step_[0];
  }

  const Filter& filter_;
  const System& system_;
  const double* known_;
  double now_;
  Index row_;  ///< The next.
  Track track_;
  Panel step_;
  Panel passed_;
  Vector seen_;
  Vector gain_;
};

}  // namespace

Matrix joint_covariance(const Filter& filter, const Matrix& x, const Smoothed& at) {
  if (x.rows() == 0) return {};
  const System& system = filter.system();
  const Vector times = system.series->products.times(x);
  const double first = system.series->times()[0];
  const std::vector<Index> order = sorted_order(times);
  Matrix carried = at.leaving(Eigen::all, order);
  Matrix sorted(x.rows(), x.rows());
  parallel_region([&] {
    Passage passage(filter, times[order.front()]);
    for (Index k = 0; k < x.rows(); ++k) {
      if (k > 0 && times[order[k]] >= first)
        carried.leftCols(k) = product(passage.go_to(times[order[k]]), carried.leftCols(k));
      sorted.col(k).head(k + 1) = inner_product(carried.leftCols(k + 1), at.arriving.col(order[k]));
    }
  });
  if (const Index count = (times.array() < first).count(); count > 0) {
    const std::vector<Index> early(order.begin(), order.begin() + count);
    const TileProgram kernel(system.series->program, system.theta);
    const Vector seen = at.with_first_row(early);
    sorted.topLeftCorner(count, count).triangularView<Eigen::Upper>() +=
        gram_of(kernel, kernel.embed(take_rows(x, early), Role::function)) -
        outer_product(seen, seen);
  }
  Matrix result(x.rows(), x.rows());
  for (Index k = 0; k < x.rows(); ++k) {
    for (Index j = 0; j < k; ++j)
      result(order[j], order[k]) = result(order[k], order[j]) = sorted(j, k);
  }
  result.diagonal() = at.variances;
  return result;
}

}  // namespace kriga::state_space
