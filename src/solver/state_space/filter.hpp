// The Kalman filter for several columns of data at once, and its adjoint.
//
//   forwards                          backwards
//     m ← A m,  P ← A P Aᵀ + Q          r ← Aᵀ r,  N ← Aᵀ N A          (A of the following step)
//     S = hᵀP h + R,  k = P h/S         α = v/S − kᵀr,  C⁻¹_ii = 1/S + kᵀN k
//     v = y − hᵀm                       r ← r + h α
//     m ← m + k v,  P ← P − S k kᵀ      N ← (I − h kᵀ) N (I − k hᵀ) + h hᵀ/S
//
// v/√S is y whitened. With m and P from before a row's update and r and N from after it, the
// smoothed state is N(m + P r, P − P N P), and log p has the derivatives r by m and ½(r rᵀ − N) by
// P. Each row's P h and S are kept, so that further columns, and all of α, cost O(d) a row. Of m
// and P only each segment's first are kept, and a segment is replayed where more are needed.
#pragma once

#include <optional>

#include "solver/state_space/sweep.hpp"

namespace kriga::state_space {

/// One segment's steps, and the one after its last.
struct Track {
  explicit Track(const System& system);
  void load(const System& system, Index segment);
  const double* step(Index i) const { return steps[i * step_columns]; }

  Index first = 0;
  Index count = 0;
  Panel steps;
  Vector clock;      ///< The times between which the steps go.
  Matrix distances;  ///< Each step's x, one column a block.
};

/// What the filter held at each row of a segment, before that row's update.
struct Replay : Track {
  Replay(const System& system, Index columns);

  Panel covariances;   ///< P: `states` columns a row.
  Panel means;         ///< m: one column for each of the data's, a row.
  Panel gains;         ///< k
  Matrix innovations;  ///< v: one column a row.
  Vector variances;    ///< S
};

class Filter {
 public:
  /// Nothing where C is not positive definite. A filter that is not `lasting` has only its whitened
  /// columns and its determinant.
  static std::optional<Filter> run(std::shared_ptr<const System> system,
                                   const std::vector<const double*>& columns, bool lasting = true);

  const System& system() const { return *gains_->system; }
  Index columns() const { return whitened_.cols(); }
  const Matrix& whitened() const { return whitened_; }
  double log_determinant() const { return gains_->log_determinant; }

  /// The filter of other columns.
  Filter of(const std::vector<const double*>& columns) const;
  Filter of(const ConstView& columns) const { return of(columns_of(columns)); }
  /// The filter of the columns that these weights make of this one's.
  Filter combined(const Matrix& weights) const;

  /// The rows of a track from its i-th on.
  Stretch stretch(const Track& track, Index i, Index count) const;
  /// P and m before a segment, for as many of the data's columns as `into` has.
  void recall(Index segment, Carried& into) const;
  void replay(Index segment, Replay& into) const;

 private:
  /// What does not depend on the data.
  struct Gains {
    std::shared_ptr<const System> system;
    Matrix spreads = {};      ///< P h: one column a row.
    Vector variances = {};    ///< S
    Matrix covariances = {};  ///< One column a segment.
    double log_determinant = 0;
  };

  Filter(std::shared_ptr<const Gains> gains, Index columns, bool lasting);
  /// Keeps the means at the track's start, and returns what whitens its rows.
  Columns begin(const Track& track, const std::vector<const double*>& from, Panel& means);

  std::shared_ptr<const Gains> gains_;
  Matrix whitened_;
  Matrix means_;  ///< One column for each of the data's, the segments one below the other.
};

/// r and N after the last row. N is needed only for variances and gradients.
Carried last_adjoint(const Filter& filter, bool with_information);

/// Takes r and N back over some of a filter's rows.
class Retreat {
 public:
  explicit Retreat(const Filter& filter) : filter_(filter), from_(columns_of(filter.whitened())) {}

  /// Over `count` rows of a track, to its i-th. Unless it is null, `solved` takes α there.
  void operator()(const Track& track, Index i, Index count, Carried& adjoint,
                  Matrix* solved = nullptr, const Findings& findings = {}) const;

 private:
  const Filter& filter_;
  std::vector<const double*> from_;
};

}  // namespace kriga::state_space
