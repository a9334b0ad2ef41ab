// Maximisation in a box by a trust-region Newton method. The objective's own curvature stands in
// for the Hessian, and near the optimum is corrected by the secants of the last few steps.
#pragma once

#include <functional>
#include <limits>
#include <string_view>

#include "solver/solver.hpp"

namespace kriga {

struct AscentOptions {
  double tolerance = 1e-4;  ///< Stop once a step promises less gain than this.
  int most_evaluations = 200;
  /// Give up once this value is clearly out of reach.
  double to_beat = -std::numeric_limits<double>::infinity();
};

struct Ascent {
  Vector z;
  Evaluation at;  ///< With its whole curvature. Not `ok` if the start could not be evaluated.
  int evaluations = 0;
  bool converged = false;
  std::string_view stop = {};
};

/// `objective` gives value, gradient and curvature. Where it fails, the step is shortened. Where
/// its doubt is large beside the gain at stake, it is asked for the same point again.
Ascent maximize(const std::function<Evaluation(const Vector&)>& objective, const Vector& start,
                const Vector& lower, const Vector& upper, const AscentOptions& options = {});

}  // namespace kriga
