// Cutting time or space into blocks of one size.
#pragma once

#include <vector>

#include "kriga/data.hpp"
#include "kriga/options.hpp"

namespace kriga {

/// A label for each row, which rises along each of the block's columns. Throws `UsageError` where
/// the block does not suit the columns.
std::vector<Index> blocks_of(const Inputs& x, const Block& block);

}  // namespace kriga
