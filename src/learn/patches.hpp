#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace kriga {

/// The rows in a seeded random order of patches, each of a few near places at a few times in a row.
/// So the first few hundred show how both time and place matter, near and far.
std::vector<Index> shuffled_patches(const Dataset& data, Index time,
                                    const std::vector<Index>& place);

}  // namespace kriga
