// What a model file keeps of a posterior, so that a large model need not be conditioned again.
#pragma once

#include "inference/problem.hpp"

namespace kriga {

/// With fewer rows, conditioning takes hardly longer than starting a program.
constexpr Index fewest_rows_with_memo = 2000;

/// Adds sums by which to know its numbers again, and the problem that they are of.
Memo stamped(Memo memo, const Problem& problem, const Vector& theta,
             const Measurements& measurements);

/// The memo without them, or nothing if it is of other rows or another kernel. Throws `DataError`
/// if its own numbers have changed.
Memo unstamped(Memo memo, const Problem& problem, const Vector& theta,
               const Measurements& measurements);

}  // namespace kriga
