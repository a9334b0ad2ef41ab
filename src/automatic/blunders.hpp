// Which rows are mistakes, from each one's error when it is left out.
//
// The standardised errors are taken as a mixture: a bulk that is normal or Student's, whichever
// fits better, and a few wide ones. So where heavy tails are the rule, far more is needed to stand
// out.
#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

struct Tails {
  double center = 0;
  double scale = 1;
  double degrees = 0;  ///< Of freedom of the bulk; 1000 stands for a normal.
  double share = 0;    ///< Of the wide errors.

  /// That an error of this size is one of the wide ones.
  double probability(double error) const;
};

Tails fit_tails(const Vector& errors);

/// Of each row, on the modelled scale.
struct Misses {
  Vector gap;
  Vector standardised;
  Vector noise_share;  ///< Of the gap's variance.
  Vector first_gap;    ///< Before any row was discounted.
};

/// Ascending. `spread` is a robust sd of the target.
std::vector<Index> find_blunders(const Misses& misses, const Tails& tails, double spread);

}  // namespace kriga
