// Learning again from where a model is, once its rows have changed.
#pragma once

#include "automatic/heat.hpp"

namespace kriga {

/// Whether the fit's choice of scale and kernels still stands, so that only values need learning.
bool can_resume(const Specification& fitted);

/// Gives a heat a trial for each of the members' kernels, climbed from its values on all rows.
void resume(Heat& heat, const std::vector<Hyperparameters>& members);

}  // namespace kriga
