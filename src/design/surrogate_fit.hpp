// Learns a surrogate of one target. A few forms of kernel each climb their posterior, together with
// the target's scale, and one is drawn in proportion to its evidence.
#pragma once

#include <vector>

#include "design/result_scale.hpp"
#include "design/space.hpp"
#include "design/surrogate.hpp"

namespace kriga::design {

enum class Modelled {
  bent,     ///< On a scale that is learned.
  plain,    ///< As it is.
  success,  ///< 1 or 0.
};

struct SurrogateRequest {
  /// The space's, and perhaps one more for a fidelity, whose values give nearly the same function.
  Matrix features;
  Vector results;  ///< Larger is better.
  Modelled kind = Modelled::bent;
  /// Each form's parameters as an earlier call left them, or empty. They are brought up to date.
  std::vector<Vector>* memory = nullptr;
};

struct FittedSurrogate {
  ResultScale scale;
  Surrogate surrogate;
};

FittedSurrogate fit_surrogate(const Space& space, const SurrogateRequest& request, Random& random);

}  // namespace kriga::design
