#pragma once

#include <limits>

#include "model/model.hpp"
#include "model/scores.hpp"

namespace kriga {

struct HeldOut : CrossValidation {
  RowFacts facts;  ///< Of those rows, with no weight for the discounted.
  RowScores each;
};

/// At the model's hyperparameters, with the mean's coefficients estimated anew for each fold.
/// Rows that are not Gaussian keep their stand-ins.
/// Beyond `most_rows`, single rows and forward blocks are cut down to a random sample of that many.
HeldOut cross_validate(const Model& model, const CvOptions& options,
                       Index most_rows = std::numeric_limits<Index>::max());

/// How many rows a summary may predict: all, unless each has a system to solve or sums to take.
Index affordable_rows(const Model& model);

/// Where leave-one-out flatters, what does not: forward in time for a series, and whole sites where
/// many rows repeat one.
std::optional<CvOptions> stricter_folds(const Model& model);

}  // namespace kriga
