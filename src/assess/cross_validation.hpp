#pragma once

#include <limits>

#include "model/model.hpp"

namespace kriga {

/// At the model's hyperparameters, with the mean's coefficients estimated anew for each fold.
/// Beyond `most_rows`, single rows and forward blocks are cut down to a random sample of that many.
CrossValidation cross_validate(const Model& model, const CvOptions& options,
                               Index most_rows = std::numeric_limits<Index>::max());

/// How many rows a summary may predict: all, unless each has a system of its own to solve.
Index affordable_rows(const Model& model);

/// Where leave-one-out flatters, what does not: forward in time for a series, and whole sites where
/// many rows repeat one.
std::optional<CvOptions> stricter_folds(const Model& model);

}  // namespace kriga
