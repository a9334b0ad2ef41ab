#pragma once

#include "likelihood/scale.hpp"

namespace kriga {

/// The normal f for which y's expected value, given f and over a normal noise of this variance, has
/// the `wanted` mean and variance; or the nearest that the scale allows. The search begins at `f`.
/// A plain scale has one family whatever the noise, which is then best given as 0.
Normal matching_normal(const Scale& scale, Normal wanted, double noise, Normal f);

}  // namespace kriga
