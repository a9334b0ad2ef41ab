#pragma once

#include "numeric/blas.hpp"

namespace kriga {

/// Of a symmetric matrix, largest first.
Eigensystem descending_eigensystem(Matrix a);

/// The largest `count` of aᵀa, by subspace iteration from a seeded start (Halko, Martinsson and
/// Tropp 2011). They are exact where a has no greater rank, and close where the others are smaller.
Eigensystem leading_components(const Matrix& a, Index count);

}  // namespace kriga
