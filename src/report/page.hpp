#pragma once

#include <string>

#include "kriga/posterior.hpp"

namespace kriga::report {

/// One self-contained HTML page on a model, under 2 MB whatever its rows.
std::string model_page(const Posterior& model);

}  // namespace kriga::report
