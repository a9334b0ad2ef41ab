// Which rows are mistakes, from each one's error when it is left out.
//
// The standardised errors are taken as a mixture: a bulk that is normal or Student's, whichever
// fits better, and a few wide ones. So where heavy tails are the rule, far more is needed to stand
// out.
#pragma once

#include <functional>
#include <set>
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
  Vector step;         ///< To which the value may have been rounded.
};

/// The rows that stand out, ascending. `spread` is a robust sd of the target.
std::vector<Index> find_strays(const Misses& misses, const Tails& tails, double spread);

/// Each row in the units of y.
struct Testimony {
  Vector value;
  Vector gap;
  std::vector<Index> discounted;  ///< So far; ascending.
};

/// Tells mistakes from peaks and steps, over the rounds of a fit. A stray is borne out by its
/// nearest neighbour if that has its value, or by a row that strays once it is discounted.
class Witnesses {
 public:
  /// For each of some rows, the one among others that tells most of it.
  using Nearest = std::function<std::vector<Index>(const std::vector<Index>& rows,
                                                   const std::vector<Index>& among)>;

  /// Those of the `strays` that are mistakes. Both ascend.
  std::vector<Index> blunders(std::vector<Index> strays, const Testimony& rows,
                              const Nearest& nearest);

 private:
  Vector first_gaps_;
  std::set<Index> borne_out_;
};

}  // namespace kriga
