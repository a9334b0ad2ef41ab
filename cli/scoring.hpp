#pragma once

#include <string>

#include "invocation.hpp"
#include "kriga/prediction.hpp"

namespace kriga::cli {

/// One target's scores, in words or in JSON. `method` says what was scored.
std::string score_summary(const Invocation& invocation, const std::string& target,
                          const std::string& method, const Scores& scores, double level);

}  // namespace kriga::cli
