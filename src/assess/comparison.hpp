// The one rule for comparing two models: the likelier wins, unless held-out rows clearly say
// otherwise.
//
// The likelihood uses every row and is the less noisy judge, but it trusts the model's form.
// Held-out errors trust nothing, and chance moves them by several percent; so they are compared
// pair by pair, where most of that chance cancels, and only a clear verdict counts.
#pragma once

#include <vector>

#include "kriga/prediction.hpp"

namespace kriga {

/// For each way of holding rows out, the loss of each row. None is negative.
using Losses = std::vector<Vector>;

/// Whether the geometric mean of the ways' total losses is less by two standard errors, and by 4%.
/// Only the ways that both have, on as many rows, count.
bool clearly_less(const Losses& ours, const Losses& theirs);

/// How a model does on some rows, in the units of y.
struct Standing {
  double score = 0;  ///< The log posterior less its penalty.
  Losses losses = {};
  Scores left_out = {};  ///< Of each row alone.
};

bool wins(const Standing& challenger, const Standing& holder);

}  // namespace kriga
