#pragma once

#include "solver/dense/factor.hpp"

namespace kriga {

/// In tiles, which the processor's threads share.
std::shared_ptr<DenseFactor> make_host_factor(Index size);

}  // namespace kriga
