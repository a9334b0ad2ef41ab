// The targets' models as entries of a model file's header, and the numbers that they refer to.
#pragma once

#include <vector>

#include "assess/report_json.hpp"
#include "model/model.hpp"

namespace kriga {

Json store_targets(const std::vector<std::shared_ptr<const Model>>& models,
                   std::vector<double>& numbers);

/// Trusts nothing: a checksum shows only that the bytes are as someone wrote them.
std::vector<std::shared_ptr<const Model>> read_targets(const Json& header,
                                                       const std::vector<double>& numbers);

}  // namespace kriga
