// From the user's observations to readings of the functions that can tell the inputs.
#pragma once

#include "invert/density.hpp"
#include "invert/sites.hpp"

namespace kriga::inversion {

struct Observed {
  Models functions;  ///< One for each target that varies, or for each of its classes.
  Readings readings;
};

Observed match_observed(const Posterior& posterior, const Targets& observed,
                        const InvertOptions& options);

}  // namespace kriga::inversion
