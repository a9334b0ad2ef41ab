// Products of the prior covariance, and of its derivatives, with a vector, in linear time.
//
// A profile and its slopes are sums of a few functions of the lag: see kernel/dynamics.hpp. So the
// sum over earlier times follows from the moments Σ_j b_j lags(t − t_j), which step forward as a
// chain's states do; and likewise the sum over later times.
#pragma once

#include "solver/state_space/system.hpp"

namespace kriga::state_space {

/// The training rows and more, all in order of time.
struct Timeline {
  Timeline(const Series& series, const Matrix& more);

  /// With `values` at the training rows and 0 elsewhere.
  Vector spread(const Vector& values) const;

  Matrix x;
  Vector times;
  std::vector<Index> training;  ///< Where each training row is.
  std::vector<Index> added;     ///< Where each further row is.
};

/// For each effect, adds to its parameter's column of `out` its factor times that derivative of the
/// block's K(x, x), times v. The one by amplitude is 2 K v. Here and below the rows of x are in
/// order of their times.
void add_convolution(const Block& block, const ConstView& x, const Vector& times,
                     const ConstView& v, const std::vector<StateSpaceForm::Effect>& effects,
                     View out);

/// Column p is (∂K(x, x)/∂ log θ_p) v, without the white terms, or 0 if it is not wanted.
Matrix apply_derivatives(const System& system, const Wanted& wanted, const ConstView& x,
                         const Vector& times, const ConstView& v);

/// Column p is (∂C/∂ log θ_p) α.
Matrix covariance_derivatives(const System& system, const Wanted& wanted, const ConstView& alpha);

/// Exact draws of f from the prior, one a column.
Matrix simulate(const System& system, const Matrix& x, Index count, std::uint64_t seed);

}  // namespace kriga::state_space
