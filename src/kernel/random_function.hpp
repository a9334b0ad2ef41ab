// Whole functions from the prior, without a covariance matrix: f = Σ_m φ_m / √M, over independent
// random features with E φ(x) = 0 and E φ(x)φ(x') = k(x, x'). A stationary term's is a cosine with
// a frequency from its spectrum; that of a sum or product is the sum or product of its parts'.
//
// Each function has frequencies of its own, so means and covariances over many draws are exact, and
// the distribution is Gaussian but for a term in 1/M.
#pragma once

#include <cstdint>

#include "kernel/tile_program.hpp"

namespace kriga {

/// offset + size · z·u for each row u, with one standard normal vector z.
Samples random_projection(const ConstView& u, double offset, double size, Random& random);

/// `count` functions at expanded inputs x, one a column. `white` terms are left out. Phases are
/// measured from the point `origin`, which should lie near the data.
Matrix draw_prior_functions(const TileProgram& kernel, const Matrix& x, const Vector& origin,
                            Index count, std::uint64_t seed);

}  // namespace kriga
