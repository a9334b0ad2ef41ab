// The slopes of a model, in the user's units.
#pragma once

#include "assess/changes.hpp"

namespace kriga {

/// Each with its 95% interval. One that the rows cannot tell from the others is not `learned`.
std::vector<Estimate> estimate_coefficients(const Model& model);

/// Along a series' time, whichever terms carry it; and along each other input that a linear mean
/// slopes on, or that a user's kernel has only in a `linear` term of the outermost sum. A warped
/// input has no one slope.
std::vector<Trend> find_trends(const Changes& changes, const std::vector<Estimate>& coefficients);

/// What a reader must know of those trends, as notes.
std::vector<std::string> qualify_trends(const Changes& changes, const std::vector<Trend>& trends);

}  // namespace kriga
