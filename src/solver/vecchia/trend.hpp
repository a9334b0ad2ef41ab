// The part of a prediction that all rows decide: bᵀc, with the basis b = [ψ; h] and c = [w; β].
//
// Each site, less its prediction from the nearest earlier ones and over the sd of that, is an
// independent equation z for c. Their sum Σ z zᵀ, with w's prior, gives c and its precision F Fᵀ,
// in O(n r (r + m²)) time.
#pragma once

#include "solver/vecchia/kriging.hpp"

namespace kriga::vecchia {

struct Trend {
  Split split;
  MeanFit fit;
  double log_likelihood = 0;  ///< With w integrated out. Knots bring it nearer the exact one.

  /// F⁻¹ times a part of the basis: its squared norm is the variance that c's uncertainty gives it.
  Vector doubt(Vector basis) const;
};

/// With no knots, which leaves the mean of the likelihood.
std::shared_ptr<const Trend> plain_trend(const Field& field);

/// Null where rounding would spoil c.
std::shared_ptr<const Trend> fit_trend(const Field& field, Knots knots, Index neighbors);

}  // namespace kriga::vecchia
