// The steps along one column as a regression, with the rest of the kernel held: what each explains,
// and what one would in any other gap between the column's values.
//
// Their sizes are free, and so is a factor on the covariance, without which a large step that is
// missing would hide the others. A gain is in log likelihood.
#pragma once

#include <optional>
#include <vector>

#include "inference/problem.hpp"
#include "numeric/statistics.hpp"
#include "solver/shifts.hpp"

namespace kriga {

/// A distribution that is even within each of some gaps.
struct PlaceLaw {
  std::vector<double> ends;    ///< One more than the gaps.
  std::vector<double> shares;  ///< Of the whole, below each end.

  double quantile(double share) const;
};

class Staircase {
 public:
  /// It takes the place of the added `step` term that is this leaf, or for −1 starts with no step.
  /// Places that part no rows are dropped. Nothing where `weigh_shifts` gives nothing.
  static std::optional<Staircase> of(const Problem& problem, Vector theta,
                                     const StandIns* stand_ins, Index column, Index leaf);

  Index size() const { return std::ssize(gaps_); }
  /// The number of places that a step could have.
  Index gaps() const { return std::ssize(values_) - 1; }
  double log_likelihood() const;
  /// Each in the middle of its gap.
  std::vector<double> places() const;
  /// Whether a step is in the gap that holds this place, and which.
  std::optional<Index> step_at(double place) const;

  /// Adds the step that gains most, if that is over `cost` and leaves `stretch` values either side.
  bool add(double cost, Index stretch);
  /// Moves each step to its best gap between its neighbours.
  void adjust(Index stretch);
  void remove(Index step);

  double gain(Index step) const;
  /// The mean square of the scores of further steps in so many gaps either side of this one. It is
  /// about 1 unless the function is steep there, or the noise large.
  double unrest(Index step, Index reach) const;
  Normal jump(Index step) const;
  /// With the others where they are, and a flat prior.
  PlaceLaw place_law(Index step) const;

 private:
  Staircase(ShiftEvidence evidence, const Vector& sorted, double freedom);

  void insert(Index gap);
  void solve();
  /// The gain of a step in each gap from `first` on, were this one removed.
  Eigen::ArrayXd gains_in_place_of(Index step, Index first, Index count) const;
  /// The first and last gaps that are `stretch` values from the neighbouring steps and the ends.
  std::pair<Index, Index> room_of(Index step, Index stretch) const;

  ShiftEvidence evidence_;
  std::vector<double> values_;  ///< Distinct and ascending. Gap g follows value g.
  std::vector<Index> rows_;     ///< The first after each gap, in that order.
  double freedom_;
  std::vector<Index> gaps_;       ///< Of the steps, ascending.
  std::vector<Vector> overlaps_;  ///< Of each with every gap.

  // With the steps fitted:
  Eigen::ArrayXd pulls_;
  Eigen::ArrayXd informations_;
  double misfit_ = 0;
  Vector jumps_;
  Matrix covariance_;  ///< Of the jumps, but for the factor.
  Matrix loadings_;    ///< Of each gap's shift on the steps.
};

}  // namespace kriga
