#pragma once

#include "solver/least_squares.hpp"
#include "solver/state_space/filter.hpp"

namespace kriga::state_space {

/// The filter of [H y] at one θ and the mean that goes with it, which likelihood and prediction
/// share.
struct Filtered {
  static std::optional<Filtered> of(const std::shared_ptr<const System>& system,
                                    bool lasting = true);

  std::shared_ptr<const System> system;
  Filter filter;
  MeanEstimate mean;
  double log_likelihood = 0;
};

std::shared_ptr<const Conditioned> make_posterior(Filtered filtered);

}  // namespace kriga::state_space
