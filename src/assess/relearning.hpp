// Held-out rows had a say in the hyperparameters, which flatters their scores where those are many.
//
// So the folds are dealt into five parts, and the hyperparameters are learned again without each.
// With them, each fold of the part is predicted from all other rows, those of its own part too. A
// prediction thus knows nothing of its row, and has as many rows to go by as before. The climbs
// start at the fit's optimum: from afar, they would often miss what the fit's own search found.
#pragma once

#include "assess/cross_validation.hpp"

namespace kriga {

Index learned_count(const Model& model);

/// The scores that the rows of `held_out` have without their say. Where rows are many, only some
/// parts are learned again, and the other rows change as those do on average. Nothing where the
/// rest of the rows cannot be learned from.
std::optional<RowScores> relearned_scores(const Model& model, const Split& split,
                                          const HeldOut& held_out);

}  // namespace kriga
