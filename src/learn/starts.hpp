#pragma once

#include <vector>

#include "learn/learner.hpp"

namespace kriga {

/// Deterministic starting points for a kernel: the formula's own values, then long, middling and
/// short lengths, and periods from the periodogram. `count` cuts or extends the list.
std::vector<Trial> starting_points(const Learner& learner, std::shared_ptr<const Program> program,
                                   std::optional<int> count, bool selective = false);

}  // namespace kriga
