#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kriga/gp.hpp"
#include "model/assumptions.hpp"
#include "model/member.hpp"
#include "model/observations.hpp"

namespace kriga {

/// A line of the summary.
struct Note {
  std::string text;
  std::string column = {};  ///< That it sets aside, if any.
  bool warns = false;       ///< The model is not the one that was asked for.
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
  std::vector<Hyperparameters> members = {};  ///< Heaviest first; the weights add up to 1.
  Transform transform = Transform::none;
  Repeats repeats = Repeats::all_count;
  SolverPlan solver = {};  ///< Of the heaviest member, as are the rest.
  Report learned = {};     ///< What learning found: the optimiser's part and the parameters.

  const std::shared_ptr<const Program>& program() const { return members.front().program; }
  const Vector& theta() const { return members.front().theta; }
};

/// The rows of a specification as a solver takes them.
struct Prepared {
  MeanModel mean;
  std::shared_ptr<const Dataset> data;
  Merging merging;  ///< Empty if every row counts.
};

/// `x` is the rows' expanded inputs. The mean is bound to these rows, unless one is given.
Prepared prepare(const Specification& specification, Matrix x, const MeanModel* given = nullptr);

/// Σ log dy/dz over the rows that count: what the likelihood of y owes to the modelled scale z.
double log_jacobian(const Specification& specification, const Prepared& prepared);

/// Whether some row would have no variance of its own.
bool is_noise_free(const Program& program, std::optional<double> noise, const Vector& y_error);

}  // namespace kriga
