// What is said of several quantities.
#pragma once

#include "model/model.hpp"

namespace kriga {

/// For `Report::joint`.
std::string describe_joint(const Model& model);
/// Each target's summary, or of more than a few, one screen on them all.
std::string summary_of(const std::vector<std::shared_ptr<const Model>>& models);

}  // namespace kriga
