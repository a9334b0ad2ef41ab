// A few more rows, at the end of the order. Each adds its conditional to the likelihood and its
// equation to those for the trend, and is a neighbour from then on; the rest stays as it was.
#pragma once

#include "solver/plan.hpp"
#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// For rows and variances that start with the predictor's; nothing where it should be made anew.
std::optional<Predictor> extended(const Predictor& predictor, const Effort& effort,
                                  const Process& grown, const Measurements& measurements);

}  // namespace kriga::vecchia
