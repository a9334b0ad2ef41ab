// Under heavy noise, or in many dimensions, far rows still matter, and neighbours alone fall short.
// So f is split into what its values at r sites, the knots u, tell of it, and a remainder:
//
//     f(x) = ψ(x)ᵀw + g(x),    ψ(x) = L⁻¹k(u, x),    L Lᵀ = K(u, u),    w ~ N(0, I)
//
// All rows estimate w, as they do the mean's coefficients. Only g, whose covariance k − ψᵀψ has a
// shorter range than k, is left to the neighbours. With no knots, g is f.
#pragma once

#include "solver/vecchia/field.hpp"

namespace kriga::vecchia {

class Knots {
 public:
  Knots() = default;
  /// The first sites in maximin order; none if their covariance cannot be factorised.
  Knots(const Field& field, Index count);

  Index size() const { return points_.size(); }
  /// The fewest of the first knots that leave g this variance, on average over the sites given.
  Index enough_for(const Field& field, const std::vector<Site>& sites, double variance) const;

  /// ψ, one column a point.
  Matrix features(const TileProgram& kernel, PointRange points) const;
  /// The same for many points, on all threads.
  Matrix tabulate(const TileProgram& kernel, const Points& points) const;
  /// The derivative of ψ along each point's tangent.
  Matrix slopes(const TileProgram& kernel, const Points& points, const Points& tangent) const;

 private:
  Points points_;
  Matrix lower_;
};

}  // namespace kriga::vecchia
