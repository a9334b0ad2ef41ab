// A monotone effect past the ends of the lines that are watched. From each end, y's expected value
// follows the model where that goes the right way, and is level elsewhere.
#pragma once

#include <array>
#include <vector>

#include "model/lines.hpp"
#include "model/model.hpp"

namespace kriga {

/// Those of an input that was set aside as a constant have nothing to hold.
std::vector<MonotoneEffect> effects_in_use(const Specification& specification);

/// A little past the column's values, as far as the kernels and the user's functions are known to
/// take such values.
std::array<double, 2> watched_ends(const Specification& specification, Index column);

/// y's expected value at a point, were every member's mean there raised so far.
double expected_value(const Scale& scale, const Latent& latent, Index point, double raised);

/// What the function's mean gains at these points, on top of the monotone shift: 0 within the ends.
Vector hold_beyond(const Model& model, const Matrix& x);

/// Its derivative along a column.
Vector slope_of_hold(const Model& model, const Matrix& x, Index column);

}  // namespace kriga
