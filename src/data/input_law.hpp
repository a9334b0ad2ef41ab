// What a row's missing inputs may be, given its others.
//
// The columns' scores (margin.hpp) are taken to be jointly normal: a Gaussian copula, fitted to the
// incomplete rows by expectation maximisation. For a label that is linear discriminant analysis.
// Every value that comes out is one that the column has, so it keeps to skew, bounds and steps.
#pragma once

#include <vector>

#include "data/margin.hpp"
#include "kriga/data.hpp"

namespace kriga {

/// In all its matrices a row is a point, and NaN stands for a missing value.
class InputLaw {
 public:
  static constexpr Index draws_a_row = 32;

  explicit InputLaw(const Inputs& x);

  /// With the median of each missing number, and the likeliest label.
  Matrix centers(const Matrix& x) const;
  /// Each row `draws_a_row` times, with equally likely values in its gaps. They depend on that row
  /// alone, and are spread evenly: those of its first gap are quantiles, in order.
  Matrix draws(const Matrix& x) const;

 private:
  /// Neighbouring columns. Those of a very wide table make several groups, which are independent.
  struct Group {
    Index first = 0;
    std::vector<Margin> margins = {};
    Index width = 0;  ///< Of all their scores.
    Vector mean = {};
    Matrix precision = {};
    Vector widening = {};  ///< Of each column's sd, for the regression that was fitted to it.
    /// For each class of a label, log share − log density of its scores.
    std::vector<Vector> class_odds = {};

    Vector scores(const Matrix& x, Index row) const;
    void fit(const Matrix& x);
    /// `points` are copies of that row. Each takes a row of `normals`; with none, the centre.
    void complete(const Matrix& x, Index row, const Matrix& normals,
                  Eigen::Ref<Matrix> points) const;
  };

  Matrix completed(const Matrix& x, bool drawn) const;

  std::vector<Group> groups_;
  std::vector<Matrix> normals_;  ///< For each group.
};

}  // namespace kriga
