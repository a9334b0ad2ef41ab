// The best step under a quadratic model, within a ball and a box.
#pragma once

#include "numeric/low_rank.hpp"

namespace kriga {

/// Minus a Hessian, positive semi-definite: `whole`, or if that is empty `thin`.
struct Curvature {
  Matrix whole;
  LowRank thin;

  Vector times(const Vector& v) const;
  /// Adds weight · part partᵀ.
  void add(const Vector& part, double weight);
};

/// About the s that maximises gᵀs − ½ sᵀBs, with |s| ≤ radius and down ≤ s ≤ up.
Vector step_in_box(const Curvature& curvature, const Vector& gradient, double radius,
                   const Vector& down, const Vector& up);

}  // namespace kriga
