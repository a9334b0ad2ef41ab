// The exact solver for one input, in linear time (Hartikainen and Särkkä 2010; Solin and Särkkä
// 2014; Durbin and Koopman 2012, chapter 4).
//
// The kernel is multiplied out into products of at most one term with dynamics (a Matérn, sho,
// wiener or trend), at most one periodic term, and any bias and linear terms. Each product is
// Σ_c φ_c(t) g_c(t): the features φ are its harmonics times its linear factors, and the g_c are
// independent processes with those dynamics, or constants. A `category` term that is added is such
// a sum too, whose features tell a row's label; and so is an rbf, by window.hpp. Together they are
// a Markov process with d states,
//
//     z_i = A_i z_{i−1} + N(0, Q_i),    y_i = h_iᵀ z_i + N(0, R_i).
//
// The Kalman filter whitens y, and so gives the likelihood. Its adjoint, run backwards, gives the
// gradient, α and the posterior at any time. Each costs O(n d²) flops.
#pragma once

#include "solver/plan.hpp"

namespace kriga {

extern const SolverKind state_space_solver;

}  // namespace kriga
