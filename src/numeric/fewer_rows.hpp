// The Cholesky factor of a matrix that has lost some rows, and the same columns.
//
// With L's rows that stay split by column into a triangle T and the columns W of those that go, the
// new matrix is T Tᵀ + W Wᵀ. Givens rotations fold W into T, a column at a time. They only add, so
// that nothing cancels, however often it is done.
#pragma once

#include <vector>

#include "numeric/blas.hpp"

namespace kriga {

/// Of one column of a lower triangle, from this row down.
using ReadColumn = std::function<void(Index row, Index column, View entries)>;
/// All of it, with zeros above the diagonal.
using WriteColumn = std::function<void(Index column, const ConstView& entries)>;

/// Whether that is quicker than a new factorisation, which runs at the speed of BLAS.
bool is_worth_dropping(Index size, Index gone);

/// Reads a factor of this size, and writes the one without the rows that are `gone`, which ascend.
/// It takes 3n² flops for each.
void drop_from_factor(Index size, const std::vector<Index>& gone, const ReadColumn& read,
                      const WriteColumn& write);

}  // namespace kriga
