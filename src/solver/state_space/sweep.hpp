// A recursion over all segments, on several threads where the process soon forgets.
//
// The segments are then cut into runs, and each run starts from a guess at its state. Afterwards
// its first few segments are done again from the state that the run before has left. If that ends
// where the guess did, to rounding, the rest of the run stands; and otherwise it is done again too.
// So the result is that of one pass, and the cuts depend on the rows and θ alone.
#pragma once

#include <functional>

#include "solver/state_space/system.hpp"

namespace kriga::state_space {

/// P and each m, or N and each r. The square may have no columns.
struct Carried {
  Panel square;
  Panel columns;
};

/// Takes the state over a segment. It may be given a segment again, and must then write anew all
/// that it wrote of it.
using Advance = std::function<void(Index segment, Carried& state)>;

/// `start` is also the guess. Each thread makes its own `Advance`.
void sweep(const System& system, bool forwards, const Carried& start,
           const std::function<Advance()>& make_advance);

}  // namespace kriga::state_space
