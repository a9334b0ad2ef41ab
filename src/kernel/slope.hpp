// Derivatives of a kernel by its inputs, along the `tangent` of each point's coordinates.
#pragma once

#include "kernel/tile_program.hpp"

namespace kriga {

/// Whether f has a derivative as x moves along `direction`.
bool is_differentiable(const Program& program, const Matrix& direction, const Vector& theta = {});
/// Throws `UnsupportedError`, naming the term, if f has no derivative as x moves along `direction`.
/// Without θ, a smoothness that may yet be learned counts as rough.
void require_differentiable(const Program& program, const Matrix& direction,
                            const Vector& theta = {});

/// Cov(f(a_i), f'(x_j)), a.size() × x.size().
Matrix slope_covariance(const TileProgram& kernel, const Points& a, const Points& x,
                        const Points& tangent);

/// Var f'(x_j) under the prior.
Vector slope_variance(const TileProgram& kernel, const Points& x, const Points& tangent);

}  // namespace kriga
