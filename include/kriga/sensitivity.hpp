#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kriga/suggest.hpp"

// Sobol's indices: the shares of the function's variance that are owed to each input, where the
// inputs vary independently.

namespace kriga {

struct SobolOptions {
  /// How some inputs vary: evenly over a range or its logarithm, or among values or labels. A range
  /// with equal ends holds its input. Any other varies evenly over the range of the rows; or among
  /// their values, if those are labels, places or only two.
  std::vector<Factor> bounds = {};
  double level = 0.95;  ///< Of the intervals.
  std::uint64_t seed = 0;
};

/// One entry an input; a place counts as one. Each index is that of the predicted mean. Its
/// interval is of the functions that the data allow, with the error of the integrals.
struct Sensitivity {
  std::vector<std::string> inputs;
  Vector first;  ///< Var E[f | xᵢ] / Var f: the input's effect by itself.
  Vector first_lower;
  Vector first_upper;
  Vector total;  ///< E Var[f | all but xᵢ] / Var f: the same with all its interactions.
  Vector total_lower;
  Vector total_upper;
  double noise = 0;  ///< The share of an observation's variance that is no part of f.
  std::vector<std::string> warnings;
};

}  // namespace kriga
