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
// P. Only each segment's first m and P are kept; the way back replays a segment at a time.
#pragma once

#include <optional>

#include "solver/state_space/system.hpp"

namespace kriga::state_space {

/// One segment's steps, and the one after its last.
struct Track {
  explicit Track(const System& system);
  void load(const System& system, Index segment);
  const double* step(Index i) const { return steps[i * step_columns]; }

  Index first = 0;
  Index count = 0;
  Panel steps;
  Vector clock;   ///< The times between which the steps go.
  Vector priors;  ///< The prior variance of f.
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
  /// Nothing where C is not positive definite.
  static std::optional<Filter> run(std::shared_ptr<const System> system, Matrix columns);

  const System& system() const { return *system_; }
  Index columns() const { return whitened_.cols(); }
  const Matrix& whitened() const { return whitened_; }
  double log_determinant() const { return log_determinant_; }

  /// The filter of the columns that these weights make of this one's.
  Filter combined(const Matrix& weights) &&;
  void replay(Index segment, Replay& into) const;

 private:
  std::shared_ptr<const System> system_;
  Matrix whitened_;
  double log_determinant_ = 0;
  Matrix covariances_;  ///< One column a segment.
  Matrix means_;        ///< One column for each of the data's, the segments one below the other.
};

struct Adjoint {
  /// After the last row. N is needed only for variances and gradients.
  Adjoint(const System& system, Index columns, bool with_information);
  /// From row i + 1 of a segment to row i.
  void step_back(const System& system, const Replay& replay, Index i);

  bool has_information;
  Panel pull;         ///< r
  Panel information;  ///< N
  Vector alpha;
  double precision = 0;  ///< C⁻¹_ii
  Panel informed_gain;   ///< N k, before the update; and a column of scratch.
};

/// visit(replay, i) for every row from the last to the first, once `adjoint` has stepped back to
/// it.
void sweep_back(const Filter& filter, Adjoint& adjoint,
                const std::function<void(const Replay&, Index)>& visit);

}  // namespace kriga::state_space
