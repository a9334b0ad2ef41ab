#pragma once

#include "model/specification.hpp"

namespace kriga {

/// What one member of a joint model says of one target: on that target's scale, less `offset`.
/// The whole is conditioned on first use.
std::shared_ptr<const Conditioned> target_posterior(JointPart part, Index member, double offset);

}  // namespace kriga
