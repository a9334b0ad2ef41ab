#pragma once

#include "automatic/company.hpp"

namespace kriga {

/// Each target's model without these of its rows, at the same hyperparameters.
Models forget_rows(const Models& models, const std::vector<Index>& rows);
/// The same with only its latest rows, so many at most.
Models keep_latest(const Models& models, Index count);

}  // namespace kriga
