// Designs that cover a pool of points. Each returns positions among `open`, the points that may
// still be run.
#pragma once

#include <vector>

#include "design/surrogate.hpp"

namespace kriga::design {

/// With no model: the runs and the design together are as like the `pool` as can be, by the energy
/// distance (Mak and Joseph 2018), both in all features at once and in each alone.
std::vector<Index> spread_evenly(const Matrix& open, const Matrix& pool, const Matrix& runs,
                                 Index count);

/// The mean variance over the `pool` falls most, summed over the surrogates.
std::vector<Index> lower_variance(const Matrix& open, const Matrix& pool,
                                  const std::vector<const Surrogate*>& surrogates, Index count);

}  // namespace kriga::design
