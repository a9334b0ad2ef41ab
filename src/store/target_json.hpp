// One target's model as an entry of a model file's header, and the numbers that it refers to.
#pragma once

#include <vector>

#include "assess/report_json.hpp"
#include "model/model.hpp"

namespace kriga {

Json store_target(const Model& model, std::vector<double>& numbers);

/// Trusts nothing: a checksum shows only that the bytes are as someone wrote them.
std::vector<std::shared_ptr<const Model>> read_targets(const Json& list,
                                                       const std::vector<double>& numbers);

}  // namespace kriga
