// The posterior covariance of f at many times, with no mean, in one pass over the rows between
// them.
//
// For s ≤ t it is (Φ c_s)ᵀ(ℓ_t − N_t c_t), with c and N as in smoothing.hpp, and Φ the product of
// the filter's steps A and updates I − k hᵀ from s to t (Durbin and Koopman 2012, section 4.7).
#pragma once

#include "solver/state_space/smoothing.hpp"

namespace kriga::state_space {

/// `at` is the smoothing at the inputs x, with its links.
Matrix joint_covariance(const Filter& filter, const Matrix& x, const Smoothed& at);

}  // namespace kriga::state_space
