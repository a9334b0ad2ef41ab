// The summed likelihood of t zero-mean targets that share one covariance, from one factorisation.
// With A = C⁻¹Y:
//
//     log p = −½ tr(YᵀA) − (t/2) log|C| − (nt/2) log 2π
//     ∂ log p/∂θ_p = ½ Σ (AAᵀ − t C⁻¹) ∘ ∂C/∂θ_p
#pragma once

#include "solver/solver.hpp"

namespace kriga {

/// `y` is n × t, and takes the place of the problem's own. The problem has no basis.
Evaluation evaluate_shared_targets(const Problem& problem, const Matrix& y, const Vector& theta,
                                   const Request& request);

}  // namespace kriga
