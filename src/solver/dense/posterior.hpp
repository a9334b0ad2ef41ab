#pragma once

#include "solver/dense/factorization.hpp"

namespace kriga {

std::shared_ptr<const Conditioned> make_dense_posterior(Factorization factorization);

}  // namespace kriga
