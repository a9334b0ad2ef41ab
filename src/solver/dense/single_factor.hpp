// A factor that is nearly all floats, and so twice as quick. rounding.hpp says where it will do.
//
// Rounding errs in proportion to the variances, and a smooth kernel's may be a million times the
// noise's. But a few rows explain nearly all of that. So the first rows, the head, are eliminated
// in double precision, and only what they leave is rounded:
//
//     C = ⎡A  ·⎤    L = ⎡H  0⎤    H Hᵀ = A,    B = E H⁻ᵀ,    T Tᵀ = S = F − B Bᵀ
//         ⎣E  F⎦        ⎣B  T⎦
//
// With G = B H⁻¹, the inverse has the blocks A⁻¹ + GᵀS⁻¹G, −S⁻¹G and S⁻¹. The first two are
// computed from the rounded S⁻¹ in double precision, so that what should cancel in a gradient still
// does.
#pragma once

#include "solver/dense/factor.hpp"

namespace kriga {

/// A head of about `wanted` rows, which leaves a multiple of what BLAS takes at a time.
Index head_rows(Index size, Index wanted);
/// That of a factor which is computed in floats. It takes about a tenth of the time.
inline Index head_rows(Index size) { return head_rows(size, 8 + size / 100); }

/// In the host's memory: 2n² bytes. It takes no observed slopes.
std::shared_ptr<DenseFactor> make_single_factor(Index size);
/// With the same L as this one.
std::shared_ptr<DenseFactor> make_single_factor(const DenseFactor& exact, Index head);

}  // namespace kriga
