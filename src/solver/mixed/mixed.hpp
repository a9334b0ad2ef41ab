// The solver for the kernels of kernel/mixing.hpp, on t quantities at n sites.
//
// The values Y w_k of a full grid measure process k alone. With a process for each quantity, the
// w_k are the rows of A⁻¹, and R = 0 below. Otherwise, with D = diag own² and ν_k² = a_kᵀD⁻¹a_k,
// they are D⁻¹a_k/ν_k², and their noise gains a variance of 1/ν_k². The grid's precision is
//
//     Σ_k w_k w_kᵀ ⊗ C_k⁻¹ + R ⊗ I,    R = D⁻¹ − Σ_k ν_k² w_k w_kᵀ,
//
// and each C_k goes to whichever solver suits it. An empty cell is given the value 0 and a shift of
// its own. Those shifts and β are the coefficients γ of one basis G, which generalised least
// squares estimates. For m empty cells that adds m solves a process, and O(m³) flops.
//
// A point at an empty cell is that very measurement: the noise that it shares with the other cells
// of its site counts as known, in so far as they tell it.
#pragma once

#include "solver/plan.hpp"

namespace kriga {

extern const SolverKind mixed_solver;

}  // namespace kriga
