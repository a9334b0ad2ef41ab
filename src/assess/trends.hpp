// The slopes of a model, in the user's units.
#pragma once

#include "assess/changes.hpp"

namespace kriga {

/// Each with its 95% interval. One that the rows cannot tell from the others is not `learned`.
std::vector<Estimate> estimate_coefficients(const Model& model);

/// Along a series' time, whichever terms carry it; and along each other input that a linear mean,
/// or else a `linear` term of the outermost sum, slopes on.
std::vector<Trend> find_trends(const Changes& changes, const std::vector<Estimate>& coefficients);

}  // namespace kriga
