#pragma once

#include <vector>

#include "model/model.hpp"

namespace kriga {

/// The model's columns, with the kind `label` for numbers that it only ever compares for equality.
/// Those keep their values, and have no `labels`.
std::vector<Column> columns_as_taken(const Model& model);

}  // namespace kriga
