#pragma once

#include "automatic/screening.hpp"
#include "model/model.hpp"

namespace kriga {

/// Learns one target's model on the columns that were screened, which `rows` are in.
std::shared_ptr<const Model> fit_target(const Recipe& recipe, Screening screening,
                                        Observations rows);

}  // namespace kriga
