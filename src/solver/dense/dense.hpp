// The exact solver for any kernel (Rasmussen and Williams 2006, sections 2.2, 2.7 and 5.4).
//
// With L Lᵀ = C, z = L⁻¹(y − Hβ) and α = L⁻ᵀz:
//
//     log p = −½ zᵀz − Σ log L_ii − (n/2) log 2π
//     ∂ log p/∂θ_p = ½ Σ (ααᵀ − C⁻¹) ∘ ∂C/∂θ_p
//     curvature_pq = ½ u_pᵀ C⁻¹ u_q,  u_p = (∂C/∂θ_p) α       (the average information)
//
// The value costs n³/3 flops and the gradient n³, in 4n² bytes whatever the number of parameters.
#pragma once

#include "solver/plan.hpp"

namespace kriga {

extern const SolverKind dense_solver;

double dense_bytes(Index rows, const SolverNeeds& needs);

}  // namespace kriga
