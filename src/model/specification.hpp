#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kriga/gp.hpp"
#include "model/assumptions.hpp"
#include "model/observations.hpp"
#include "solver/plan.hpp"

namespace kriga {

/// A line of the summary.
struct Note {
  std::string text;
  std::string column = {};  ///< That it sets aside, if any.
  bool warns = false;       ///< The model is not the one that was asked for.
};

/// Another model, whose differences from the fitted one add to its variance with this weight.
struct Alternative {
  double weight = 0;
  std::shared_ptr<const Program> program;
  Vector theta;
};

struct Uncertainty {
  std::vector<Alternative> alternatives;
  Matrix root;  ///< R with R Rᵀ the covariance of log θ, where there are no alternatives; or empty.
  /// Multiplies each variance: n/(n − p) for the p degrees of freedom that the hyperparameters took
  /// from the data, as for the residuals of a linear fit.
  double inflation = 1;
};

/// What the user asked for, without the error bars: enough to do it again on more rows.
struct Recipe {
  GP gp;
  FitOptions options;
};

/// All that defines one target's posterior: what a model file holds.
struct Specification {
  Schema schema;
  Observations rows;
  Recipe recipe = {};
  std::vector<Assumption> assumptions = {};
  std::vector<Note> notes = {};
  std::shared_ptr<const Program> program = {};
  Vector theta = {};
  Transform transform = Transform::none;
  Repeats repeats = Repeats::all_count;
  SolverPlan solver = {};
  Uncertainty uncertainty = {};
  /// What learning found: the optimiser's part and the parameters.
  Report learned = {};
};

}  // namespace kriga
