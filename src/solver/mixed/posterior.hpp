#pragma once

#include "solver/mixed/system.hpp"

namespace kriga::mixed {

std::shared_ptr<const Conditioned> make_posterior(std::shared_ptr<const System> system);

}  // namespace kriga::mixed
