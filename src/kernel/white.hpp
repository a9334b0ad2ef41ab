// The variance that `white` terms give an observation, beyond the function's at the same point.
#pragma once

#include "kernel/tile_program.hpp"

namespace kriga {

/// At expanded inputs.
Vector white_variance(const TileProgram& kernel, const Matrix& x);

/// Its derivatives by log θ, one column an entry of `wanted`.
Matrix white_variance_slopes(const TileProgram& kernel, const Matrix& x, const Wanted& wanted);

}  // namespace kriga
