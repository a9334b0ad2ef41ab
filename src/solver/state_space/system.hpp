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
  /// The columns of [H more].
  std::vector<const double*> basis_and(const ConstView& more) const;

  std::shared_ptr<const Program> program;
  ProductSum products;
  std::shared_ptr<const Rows> data;
  Vector clock;              ///< Their times.
  std::vector<Index> order;  ///< Empty if the rows came in order.
};

std::vector<const double*> columns_of(const ConstView& matrix);

/// Columns for the `Algebra`: aligned, and with a margin of zeros at both ends.
class Panel {
 public:
  Panel(Index stride, Index columns)
      : stride_(stride), values_(Vector::Zero(stride * columns + 2 * margin)) {}

  Index columns() const { return (values_.size() - 2 * margin) / stride_; }
  /// All columns, end to end.
  auto all() { return values_.segment(margin, values_.size() - 2 * margin); }
  auto all() const { return values_.segment(margin, values_.size() - 2 * margin); }

  double* operator[](Index column) { return values_.data() + margin + column * stride_; }
  const double* operator[](Index column) const {
    return values_.data() + margin + column * stride_;
  }

 private:
  static constexpr Index margin = 8;
  Index stride_;
  Vector values_;
};

struct System : Shape {
  System(std::shared_ptr<const Series> of, const Vector& at, Measurements sorted,
         double relative_jitter);

  /// Writes A and Q from each time of the clock to the next, to consecutive steps from `out` on;
  /// and unless it is null each block's x to its column of `distances`.
  void set_transitions(const double* clock, Index count, double* out,
                       Matrix* distances = nullptr) const;
  /// The same for h, from the row `first` on.
  void set_loadings(Index first, Index count, double* out) const;
  /// The states' prior covariance at the first row.
  Panel initial() const;
  const Algebra& ops() const { return algebra_for(*this); }
  /// Writes R for the rows from `first` on, whose f has these prior variances.
  void set_row_variances(Index first, const Eigen::Ref<const Vector>& priors, double* out) const;

  /// The rows are cut into segments, at whose ends the recursions keep their state.
  Index segments() const { return (series->size() + segment_length - 1) / segment_length; }

  std::shared_ptr<const Series> series;
  Vector theta;
  Measurements measurements;
  double jitter;
  std::vector<Block> blocks;
  double white_variance = 0;
  /// The parts of ∂R/∂ log θ before jitter, each with its parameter.
  std::vector<std::pair<Index, PerRow>> row_slopes;
  Index segment_length = 0;
};

/// Balances the states that are kept for all segments against those within one.
Index segment_length_for(Index rows, Index states);

}  // namespace kriga::state_space
