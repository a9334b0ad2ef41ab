// Matches the runs' columns to the space or the candidates, or makes a space of them.
#pragma once

#include "kriga/suggest.hpp"

namespace kriga::design {

/// All in the same columns, with the same labels.
struct Matched {
  std::vector<Factor> factors;
  Inputs runs;
  std::optional<Inputs> candidates;
  std::vector<std::string> notes;
};

/// `x` has no column for a fidelity.
Matched match_factors(const Inputs& x, const SuggestOptions& options);

}  // namespace kriga::design
