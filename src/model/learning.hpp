#pragma once

#include "learn/learner.hpp"
#include "model/specification.hpp"

namespace kriga {

/// How a kernel's values are learned for this specification: its priors, objective and solver.
LearnSettings learn_settings(const Specification& specification, const Program& program,
                             const MeanModel& mean);

}  // namespace kriga
