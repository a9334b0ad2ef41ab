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
};

/// The rows that stand out, ascending. `spread` is a robust sd of the target.
std::vector<Index> find_strays(const Misses& misses, const Tails& tails, double spread);

/// Tells mistakes from features, over the rounds of a fit. A row that strays only since others were
/// discounted had those for its support: together they are a peak or a step, and all are kept.
class Witnesses {
 public:
  /// Of a row and some others, the one that tells most of it.
  using Nearest = std::function<Index(Index row, const std::vector<Index>& among)>;

  /// Those of the `strays` that are mistakes. `gaps` are in the units of y, and all lists ascend.
  std::vector<Index> blunders(std::vector<Index> strays, const Vector& gaps,
                              const std::vector<Index>& discounted, const Nearest& nearest);

 private:
  Vector first_gaps_;
  std::set<Index> borne_out_;
};

}  // namespace kriga
