// How many knots, neighbours and passes a posterior needs, measured on sites that are left out in
// turn.
//
// A mean that is off by d has a squared error greater by d², so 0.15 sd costs 1% of the RMSE.
#pragma once

#include "kriga/report.hpp"
#include "solver/vecchia/predictor.hpp"
#include "solver/vecchia/vecchia.hpp"

namespace kriga::vecchia {

/// See `settle_approximation`.
Predictor settle(const Predictor& plain, const VecchiaSettings& most, SolverReport& report);

}  // namespace kriga::vecchia
