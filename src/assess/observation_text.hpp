#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace kriga {

/// In plain words, each way in which the rows are taken to be other than the function plus normal
/// noise of one size.
std::vector<std::string> describe_observation(const Model& model);

}  // namespace kriga
