#pragma once

#include <string>
#include <vector>

#include "kriga/posterior.hpp"

namespace kriga::report {

/// One self-contained HTML page on a model, under 2 MB whatever its rows. `notes` are shown with
/// the model's own.
std::string model_page(const Posterior& model, const std::vector<std::string>& notes = {});

}  // namespace kriga::report
