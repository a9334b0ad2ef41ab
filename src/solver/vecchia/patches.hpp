// The cells in which the points of a map share their neighbours; see shared_kriging.hpp.
//
// A box around all sites is halved, again and again, until the ball of twice its radius holds no
// more sites than a patch has near neighbours. So patches are small among the sites, and in a gap
// as large as their distance from its rim. There they are few, and can afford to see all of it.
#pragma once

#include "solver/vecchia/predictor.hpp"

namespace kriga::vecchia {

/// Whether the sites lie along a line or on a surface, where a patch of many sites needs only twice
/// the `neighbors` of a point.
bool suits_patches(const Field& field, Index neighbors);

Moments krige_by_patches(const Predictor& predictor, const Rows& rows, bool with_variance);

}  // namespace kriga::vecchia
