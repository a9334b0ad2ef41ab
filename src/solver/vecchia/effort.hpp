// How hard the approximation works on a problem of a given size, and what that costs.
#pragma once

#include "solver/plan.hpp"

namespace kriga::vecchia {

Quote quote(const Process& process, const SolverNeeds& needs);
double prediction_flops(double rows, const Effort& effort);

}  // namespace kriga::vecchia
