// Draws of h(x)ᵀβ + f(x) from any solver's posterior, one a column.
#pragma once

#include "numeric/random.hpp"
#include "solver/solver.hpp"

namespace kriga {

/// Up to this many points are drawn from their joint covariance; more, as whole functions.
constexpr Index most_joint_points = 4000;

/// Refuses a count that is none, or more than the memory holds.
void check_draws(Index count, Index points);
void add_noise(Matrix& draws, const Vector& variance, Random random);
/// Pivoting finds the covariance's rank, so a singular one needs no jitter.
Matrix joint_draws(Matrix covariance, double negligible, Index count, std::uint64_t seed);

/// A posterior, and what it was conditioned on.
struct Drawing {
  std::shared_ptr<const Conditioned> posterior;
  Process process;
  Vector theta;
  Measurements measurements;

  /// By Matheron's rule: a prior draw f, plus the posterior mean for the data less that draw's own
  /// observations (Wilson et al. 2020).
  Conditioned::Smoother functions(Index count, std::uint64_t seed) const;
  /// In whichever way suits the solver and the number of points.
  Matrix at(const Rows& rows, Index count, std::uint64_t seed) const;
};

}  // namespace kriga
