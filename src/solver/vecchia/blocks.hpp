// The cells in which points of many inputs share their neighbours; see shared_kriging.hpp.
//
// There a small cell has no neighbours in common, and a point's own system is slow, with hundreds
// of neighbours and knots. But while the rows are not too many, a few thousand around a block of
// some hundreds know more of its points than those systems do. The sites are halved at their
// median, along the direction in which they spread most, until the blocks are that small.
#pragma once

#include <deque>

#include "numeric/threads.hpp"
#include "solver/vecchia/shared_kriging.hpp"

namespace kriga::vecchia {

/// How many blocks so many sites make: a power of two.
Index block_count(Index sites, Index shared);

class Blocks {
 public:
  /// For a predictor that has its trend and any correction, and that every call is given again.
  Blocks(const Predictor& predictor, Index count);

  Index size() const { return std::ssize(members_); }
  Moments krige(const Predictor& predictor, const Rows& rows, bool with_variance) const;
  /// Whether they predict left-out sites as well as those sites' own systems do.
  bool lose_nothing(const Predictor& predictor) const;

 private:
  /// The lower half fades out between two values of one coordinate.
  struct Cut {
    Index axis = 0;
    double from = 0;
    double to = 0;
  };

  /// One a block.
  std::vector<Audience> audiences_of(const Matrix& places) const;
  /// Ascending: all that it has a say in, and the others nearest to its middle.
  std::vector<Site> neighbors(const Predictor& predictor, Index block) const;

  std::vector<Cut> cuts_;  ///< Those of the halves of the kth are at 2k + 1 and 2k + 2.
  std::vector<std::vector<Site>> members_;
  std::vector<Audience> sites_;
  std::deque<Lazy<SharedMean>> means_;
};

}  // namespace kriga::vecchia
