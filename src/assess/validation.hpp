// A model's held-out scores, beside those of the plain mean held out in the same way.
#pragma once

#include "assess/cross_validation.hpp"

namespace kriga {

/// By `stricter_folds`, or else from `loo`.
Validation validate(const Model& model, const HeldOut& loo);

}  // namespace kriga
