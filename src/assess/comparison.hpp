// The one rule for comparing two models: the likelier wins, unless held-out rows clearly say
// otherwise.
//
// The likelihood uses every row and is the less noisy judge, but it trusts the model's form.
// Held-out errors trust nothing, and chance moves them by several percent; so they are compared
// pair by pair, where most of that chance cancels, and only a clear verdict counts.
#pragma once

#include <functional>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// For each way of holding rows out, the loss of each row or block. None is negative.
using Losses = std::vector<Vector>;

/// Whether the geometric mean of the ways' total losses is less by two standard errors, and by 4%.
/// Only the ways that both have, on as many rows, count.
bool clearly_less(const Losses& ours, const Losses& theirs);

/// `log_odds` is the challenger's log posterior over the holder's, each less its penalty. It may be
/// costly, and is asked for only where the losses leave the matter open.
bool wins(const Losses& challenger, const Losses& holder, const std::function<double()>& log_odds);

}  // namespace kriga
