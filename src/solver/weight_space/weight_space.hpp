// Bayesian linear regression, exact for a kernel with D features (Rasmussen and Williams 2006,
// section 2.1). With Ψ the features times their prior sds, so that the weights v ~ N(0, I):
//
//     A = ΨᵀN⁻¹Ψ + I,    log p = −½ (eᵀN⁻¹e + vᵀv) − ½ log|A| − ½ log|N| − (n/2) log 2π
//
// at the v and β that minimise the bracket, where e = y − Ψv − Hβ. The data are reduced by QR, a
// block at a time, to one triangle: 2nD² flops and O(D²) memory, without squaring the condition
// number. Where that number is small and the rows are many, the triangle is the Cholesky factor of
// their squares instead. It serves every θ, and every N that is the same in all rows.
#pragma once

#include "solver/plan.hpp"

namespace kriga {

extern const SolverKind weight_space_solver;

}  // namespace kriga
