// Choosing the smoothness of a densely observed field.
//
// Its likelihood is nearly all of the finest scale, where every row has close neighbours, and so
// are random folds. Real fields are seldom as smooth at all scales: the kernel that is best from
// one pixel to the next may be far the worst across a cloud. So the candidates predict held-out
// blocks of 1, 20 and 400 rows, and are judged by the geometric mean of the three errors. Few large
// blocks fit in the data, and chance moves that mean by several percent, so it only rules out those
// that are clearly worse. Among the rest, the likelihood decides.
#pragma once

#include <vector>

#include "automatic/learner.hpp"
#include "kriga/data.hpp"

namespace kriga {

/// The columns that are not labels, if they are two or three and none is a date; otherwise none.
std::vector<Index> find_spatial_columns(const std::vector<Column>& columns);

/// The best trial of each kernel, roughest first, from trials that come best first.
std::vector<Trial> by_smoothness(const std::vector<Trial>& trials);

struct BlockScores {
  std::vector<Vector> squares;  ///< For each size, each block's sum of squared errors.

  /// By over two standard errors, from the differences block by block, and by over 2%.
  bool clearly_worse_than(const BlockScores& other) const;
};

class SpatialBlocks {
 public:
  /// For some thousands of rows or more.
  SpatialBlocks(std::shared_ptr<const Dataset> rows, const std::vector<Index>& columns);

  BlockScores score(const Trial& trial) const;
  /// With knots, for neighbours alone would favour the rougher kernel under heavy noise.
  double log_likelihood(const Trial& trial) const;

 private:
  std::shared_ptr<const Conditioned> condition(const Trial& trial, int likelihood_neighbors,
                                               int knots) const;

  std::shared_ptr<const Dataset> rows_;
  std::vector<Folds> blocks_;  ///< Of each size.
};

}  // namespace kriga
