// Choosing the smoothness of a densely observed field.
//
// Its likelihood is nearly all of the finest scale, where every row has close neighbours, and so
// are random folds. Real fields are seldom as smooth at all scales: the kernel that is best from
// one pixel to the next may be far the worst across a cloud. So the candidates predict held-out
// blocks of several sizes, by which `wins` may overrule the likelihood.
#pragma once

#include <vector>

#include "kriga/data.hpp"
#include "learn/learner.hpp"

namespace kriga {

/// The columns that are not labels, if they are two or three and none is a date; otherwise none.
std::vector<Index> find_spatial_columns(const std::vector<Column>& columns);

/// For each of the policy's sizes, a sample of disjoint blocks of nearby rows.
std::vector<Folds> spatial_blocks(const Matrix& x, const std::vector<Index>& columns);

/// Fits each smoothness to these rows, from the roughest, for as long as it wins against the last.
/// Returns the one that is left, or none if all failed. `trials` come best first.
std::vector<Trial> choose_on_blocks(const Learner& learner, const std::vector<Trial>& trials,
                                    const std::shared_ptr<const Dataset>& rows,
                                    const std::vector<Index>& columns);

}  // namespace kriga
