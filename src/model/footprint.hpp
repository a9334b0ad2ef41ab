// Where the training inputs lie: their ranges, their labels, and the ellipsoid that holds them.
#pragma once

#include <vector>

#include "kriga/data.hpp"

namespace kriga {

class Footprint {
 public:
  explicit Footprint(const Inputs& training);

  /// 1 at a label that no row has, beyond the range of an input, or off a line, a strip or a plane
  /// to which the rows keep. `x` is in the training columns.
  Eigen::VectorXi excludes(const Inputs& x) const;

 private:
  /// Rows of the number columns, each from −1 to 1 over the training rows.
  Matrix scaled(const Inputs& x, Index first, Index count) const;
  /// The squared Mahalanobis distance of each scaled row, over the number of training rows.
  Vector leverages(Matrix rows) const;
  void fit_ellipsoid(Matrix rows);

  std::vector<std::vector<bool>> seen_;  ///< By column and label.
  std::vector<Index> numbers_;           ///< The other columns.
  Vector middles_, reaches_;             ///< Of their ranges. A longitude's is an arc.
  Vector center_;
  Matrix factor_;  ///< Lower, of the scaled rows' scatter; empty where they are too few.
  double most_leverage_ = 0;
};

}  // namespace kriga
