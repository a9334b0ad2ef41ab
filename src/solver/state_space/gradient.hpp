// The likelihood's gradient, from the filter's adjoint.
//
// θ acts through R, through h, and through each step's distance x. With ẑ = m + P r,
//
//     ∂ log p/∂R = ½ (α² − C⁻¹_ii)
//     ∂ log p/∂h = α ẑ + P (N k − h C⁻¹_ii)                (N from before the row's update)
//     ∂ log p/∂x = rᵀF ẑ − tr(F P N) + ½ tr((r rᵀ − N) W)
//
// The last holds because m' = F m and P' = F P + P Fᵀ + W between rows, for the chains' drift F and
// the intensity W of the noise that drives them. Its first two terms, T, are what the change of
// state z ← (I + εF) z does. That commutes with A, and so from row to row
//
//     T_{i+1} = T_i − hᵀF ∂ log p/∂h + tr((r rᵀ − N) F Q).
//
// So P and N are needed together only once a segment, and no row's need be kept. A shape is the
// exception. It acts through each step's A and Q: with m and P from after a row's update, and r and
// N of the next row,
//
//     ∂ log p/∂A = r mᵀ + (r rᵀ − N) A P,    ∂ log p/∂Q = ½ (r rᵀ − N).
#pragma once

#include "solver/state_space/filter.hpp"

namespace kriga::state_space {

struct LikelihoodSlopes {
  Vector gradient;    ///< By log θ.
  Matrix solved;      ///< C⁻¹ times the filter's columns, of which the first is α.
  Vector precisions;  ///< The diagonal of C⁻¹.
};

/// For a filter whose first column is y − Hβ.
LikelihoodSlopes differentiate(const Filter& residual, const Wanted& wanted);

}  // namespace kriga::state_space
