// What the user asks of an inversion, checked, whether of a model or of a curve.
#pragma once

#include "data/inputs.hpp"
#include "invert/surface.hpp"
#include "kriga/invert.hpp"

namespace kriga::inversion {

/// Throws for options or observations that make no sense. Returns the latter with the floor
/// applied.
Matrix checked_observations(Matrix observed, const InvertOptions& options);

/// The variance of a row's own error bar, or NaN if it has none.
double own_variance(const InvertOptions& options, Index row);

/// Where x may be: the training range, but for the user's.
Box prior_box(const std::vector<Column>& columns, Box training, const InvertOptions& options);

/// The user's candidates, in the columns of `schema`.
Matrix candidate_points(const Schema& schema, const InvertOptions& options);

}  // namespace kriga::inversion
