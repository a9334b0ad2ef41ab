// The total or the average of groups of points.
//
// Its mean and variance are sums: see pair_sums.hpp. Its distribution is the one with those moments
// in a family that grows out of a single point's. So a group of one has that point's prediction,
// normals add up exactly, a count stays whole, and y keeps to its range.
//
// On a scale with corners it is Matheron's discrete Gaussian model: the points scatter about one
// normal value of the group's, and the total is their expected value given that. A logarithm is the
// same after any such scatter, and a count has its own. There, the points that are in little doubt
// are taken for a constant, which skews the total as it should be.
#pragma once

#include <vector>

#include "model/model.hpp"

namespace kriga {

enum class Summary { average, total };

/// A row of `Prediction::sums`. A group's y is `offset` + `factor` times that of one point.
struct TotalForm {
  using Row = Eigen::Matrix<double, 1, 5>;

  double offset = 0;
  double factor = 1;
  double shape = 0;     ///< The likelihood's.
  double within = 0;    ///< The variance of the scatter, on the modelled scale,
  double farthest = 0;  ///< and about how far it takes the farthest point.

  Row row() const { return {offset, factor, shape, within, farthest}; }
  static TotalForm from(const Row& row) { return {row[0], row[1], row[2], row[3], row[4]}; }
};

/// The least and the most that y can be, for each trial or unit of exposure.
Range ends_of(const Scale& scale);

/// `by` is empty for one group, or has a number for each point. The groups are in their order.
Prediction predict_groups(const Model& model, const Inputs& x, const std::vector<Index>& by,
                          const PredictOptions& options, Summary summary);

}  // namespace kriga
