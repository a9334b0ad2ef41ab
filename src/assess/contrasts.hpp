// The posterior of a weighted sum of some of a model's terms, L = Σ_j w_j g(x_j).
//
// With c the prior covariance of L with the rows, b = Hᵀw for the mean's basis H at the points, and
// α(·) and β(·) what conditioning makes of any data,
//
//     E L = cᵀα(y) + bᵀβ(y),    var L = prior var L − cᵀα(c) − 2 bᵀβ(c) + var bᵀβ
//
// so that any exact solver gives it, by conditioning once more.
#pragma once

#include <vector>

#include "model/model.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

/// The variance of hᵀβ for each row h of `directions`. `x` is any one point, expanded.
Vector variances_along(const Conditioned& posterior, const Matrix& x, const Matrix& directions);

/// Of one member, with a line of no prior along one column added to its mean, so that a slope is
/// not drawn towards none. Where its rows are too many to solve exactly and soon, it has some of
/// them.
class Contrasts {
 public:
  /// `line` is a column, or −1.
  Contrasts(const Member& member, Index line);

  const Program& program() const { return *process_.program; }
  const Vector& theta() const { return theta_; }

  /// The posterior mean of the sum of these nodes at each point.
  Vector means(const Matrix& x, const std::vector<Index>& nodes) const;
  /// Some nodes of the kernel, or `with_mean` also the mean's basis, summed over some points.
  struct Part {
    Rows points;
    Vector weights;
    std::vector<Index> nodes;
    bool with_mean = false;
  };
  /// Of parts that share no node.
  Normal sum(const std::vector<Part>& parts) const;

 private:
  /// K(a, b) v, for the sum of the nodes.
  Vector apply(const Matrix& a, const Matrix& b, const Vector& v,
               const std::vector<Index>& nodes) const;
  Matrix with_line(const Rows& rows) const;

  /// What conditioning makes of some data.
  struct Solution {
    std::shared_ptr<const Conditioned> posterior;  ///< Of `rest`.
    Vector rest;  ///< The data less a combination of the basis, which α is blind to.
    Vector alpha;
    Vector beta;
  };
  Solution solve(const Vector& data) const;

  Process process_;
  Vector theta_;
  double inflation_;
  Measurements measurements_;
  SolverPlan plan_;
  Index line_ = -1;
  double center_ = 0;
  double unit_ = 1;
  Solution given_;
};

}  // namespace kriga
