// Under a kernel with every derivative, rows of faint noise pin down dozens of a filter's states at
// once. The variance just before them is then a difference of far larger numbers, and loses its
// digits, where a dense factor keeps them.
#pragma once

#include "solver/solver.hpp"

namespace kriga {

bool has_analytic_term(const Program& program);

/// Whether it has, and the noise is so faint that a solver should be chosen as if there were none.
/// `theta` starts with the kernel's values.
bool has_faint_noise(const std::shared_ptr<const Program>& program, const Dataset& data,
                     const Vector& theta, double noise);

}  // namespace kriga
