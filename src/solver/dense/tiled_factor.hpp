#pragma once

#include "solver/dense/factor.hpp"

namespace kriga {

/// In the host's memory, in double precision: 4n² bytes.
std::shared_ptr<DenseFactor> make_tiled_factor(Index size);

}  // namespace kriga
