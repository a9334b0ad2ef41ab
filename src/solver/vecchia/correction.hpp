// For a smooth function of many inputs with little noise, every row matters to every prediction.
// The exact mean is hᵀβ + k*ᵀα with C α = y − Hβ, and for any α at all
//
//     mean = hᵀβ + k*ᵀα + the exact prediction of the residual r = y − Hβ − Cα
//
// so that knots and neighbours need only predict r, and their error shrinks with it. Conjugate
// gradients, preconditioned by the approximation itself, shrink it with each pass over all pairs of
// sites: O(n²) time, and no matrix. They may stop anywhere, so accuracy fades with the budget.
#pragma once

#include "solver/vecchia/trend.hpp"

namespace kriga::vecchia {

struct Correction {
  Vector alpha;         ///< By site.
  Vector residual;      ///< r
  Vector knot_weights;  ///< w, estimated from r.
  Index passes = 0;

  /// r at the point that `kriging` last predicted, given what its neighbours leave of [ψ; …].
  double predict(const Kriging& kriging, const Vector& unexplained) const {
    return kriging.weigh(residual) + unexplained.head(knot_weights.size()).dot(knot_weights);
  }
};

/// Stops early once a thirtieth of r is left. Each site is conditioned on `neighbors` earlier ones.
std::shared_ptr<const Correction> correct(const Field& field, const Trend& trend, Index neighbors,
                                          Index most_passes);

}  // namespace kriga::vecchia
