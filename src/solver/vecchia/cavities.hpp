// Each row from the sites around its own, and from the other rows there.
//
// With s² the variance of that prediction and d what it leaves of the row's [h; y], the row has
// C⁻¹_ii = 1/s² and (C⁻¹[H y])_i = d/s², from which β is estimated anew as in the exact solvers.
// The precision matrix that the likelihood's conditionals imply would spare this second pass, but
// it counts twice what two later sites both know, and under heavy noise leaves negative variances.
#pragma once

#include "solver/vecchia/covariance.hpp"
#include "solver/vecchia/site_index.hpp"

namespace kriga::vecchia {

/// `around` links every site to others on all sides. Nothing if a factorisation failed.
std::optional<Moments> find_cavities(const Sites& sites, const Covariance& covariance,
                                     const Graph& around, const MeanFit& mean);

}  // namespace kriga::vecchia
