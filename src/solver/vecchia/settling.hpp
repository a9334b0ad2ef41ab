// How many knots, neighbours and passes a posterior needs, measured on sites that are left out in
// turn.
//
// A mean that is off by d has a squared error greater by d², so 0.15 sd costs 1% of the RMSE.
#pragma once

#include "solver/plan.hpp"
#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// Gives a predictor that has neighbours alone as many knots, neighbours and passes as improve its
/// predictions, within `most`. Returns their numbers, and the movement that remains, in words.
std::string settle(Predictor& predictor, const Effort& most);

}  // namespace kriga::vecchia
