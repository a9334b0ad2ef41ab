#pragma once

#include <limits>

#include "assess/split.hpp"
#include "model/scores.hpp"

namespace kriga {

struct HeldOut : CrossValidation {
  RowFacts facts;  ///< Of those rows, with no weight for the discounted.
  RowScores each;
};

/// At the model's hyperparameters, with the mean's coefficients estimated anew for each fold.
/// Rows that are not Gaussian keep their stand-ins.
HeldOut hold_out(const Model& model, const Split& split, double level = CvOptions().level);
/// The same, of `split_rows`.
HeldOut cross_validate(const Model& model, const CvOptions& options,
                       Index most_rows = std::numeric_limits<Index>::max());

/// For predictions that are made otherwise: the rows with none yet, and then with one.
HeldOut rows_held_out(const Model& model, const Split& split);
void score_held_out(const Model& model, const Split& split, Prediction prediction, HeldOut& rows);

/// How many rows a summary may predict: all, unless each has a system to solve or sums to take.
Index affordable_rows(const Model& model);

/// Where leave-one-out flatters, what does not: forward in time for a series, and whole sites where
/// many rows repeat one.
std::optional<CvOptions> stricter_folds(const Model& model);

}  // namespace kriga
