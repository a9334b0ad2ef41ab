// The Markov process of a kernel at one θ, on the rows in order of time.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "numeric/blas.hpp"
#include "solver/solver.hpp"
#include "solver/state_space/algebra.hpp"
#include "solver/state_space/block.hpp"

namespace kriga::state_space {

/// A process's rows in order of time, which is the order of every array in this folder.
struct Series {
  explicit Series(const Process& process);

  Index size() const { return data->size(); }
  const double* times() const { return clock.data(); }
  /// From the caller's order of rows to this one, and back.
  Matrix sorted(Matrix rows) const;
  Matrix unsorted(Matrix rows) const;
  /// [H more]
  Matrix basis_and(const ConstView& more) const;

  std::shared_ptr<const Program> program;
  ProductSum products;
  std::shared_ptr<const Rows> data;
  Vector clock;              ///< Their times.
  std::vector<Index> order;  ///< Empty if the rows came in order.
};

/// Columns for the `Algebra`: aligned, and with a margin of zeros at both ends.
class Panel {
 public:
  Panel(Index stride, Index columns)
      : stride_(stride), values_(Vector::Zero(stride * columns + 2 * margin)) {}

  double* operator[](Index column) { return values_.data() + margin + column * stride_; }
  const double* operator[](Index column) const {
    return values_.data() + margin + column * stride_;
  }

 private:
  static constexpr Index margin = 8;
  Index stride_;
  Vector values_;
};

/// The columns of one step in a `Panel`: the three upper diagonals of A and the one below, the
/// upper ones of Q, and h.
enum StepColumn : Index {
  transition = 0,
  below_diagonal = 3,
  process_noise = 4,
  loading = 7,
  step_columns = 8
};

struct System {
  System(std::shared_ptr<const Series> of, const Vector& at, Measurements sorted,
         double relative_jitter);

  /// Writes A and Q from each time of the clock to the next, to consecutive steps from `out` on.
  void set_transitions(const double* clock, Index count, double* out) const;
  /// The same for h, from the row `first` on, and adds the prior variance of f to `variances`.
  void set_loadings(Index first, Index count, double* out, double* variances) const;
  /// p ← p + Q, for a step's Q.
  void add_process_noise(const double* step, double* p) const;
  /// The states' prior covariance at the first row.
  Panel initial() const;
  const Algebra& ops() const { return oscillates ? oscillating_algebra() : algebra(); }
  /// R for a row whose f has this prior variance.
  double row_variance(Index row, double prior) const {
    const double own = white_variance + measurements.variance[row];
    return own + jitter * (own + prior);
  }

  /// The rows are cut into segments, at whose ends the recursions keep their state.
  Index segments() const { return (series->size() + segment_length - 1) / segment_length; }

  std::shared_ptr<const Series> series;
  Vector theta;
  Measurements measurements;
  double jitter;
  std::vector<Block> blocks;
  bool oscillates = false;  ///< Some A has an entry below its diagonal.
  double white_variance = 0;
  /// The parts of ∂R/∂ log θ before jitter, each with its parameter.
  std::vector<std::pair<Index, PerRow>> row_slopes;
  Index states = 0;
  Index stride = 0;
  Index segment_length = 0;
};

/// Balances the states that are kept for all segments against those within one.
Index segment_length_for(Index rows, Index states);

}  // namespace kriga::state_space
