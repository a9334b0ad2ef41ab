// A model's held-out scores, beside those of the plain mean held out in the same way.
#pragma once

#include "assess/cross_validation.hpp"

namespace kriga {

/// By `stricter_folds`, by clusters, or else from `loo`; and without the rows' say in the
/// hyperparameters, where that matters.
Validation validate(const Model& model, const HeldOut& loo);
/// Where the rows are of stations, with each left out in turn.
std::optional<Validation> validate_by_station(const Model& model, const HeldOut& loo);

/// Whether the rows are enough to tell a coverage by: of fewer, 95% intervals should miss none, and
/// the folds' models are too unlike the whole.
inline bool tells_coverage(const Scores& scores) { return scores.rows >= 20; }

}  // namespace kriga
