#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kriga/gp.hpp"
#include "likelihood/noise_shape.hpp"
#include "likelihood/scale.hpp"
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

/// What the user asked for, without the facts of each row: enough to do it again on more rows.
struct Recipe {
  GP gp;
  FitOptions options;
};

/// A row that the fit took for a mistake.
struct Discounted {
  Index row = 0;
  std::string name = {};  ///< As the summary gives it.
};

class Joint;

/// A target's place in a model that it shares with others: see joint.hpp.
struct JointPart {
  std::shared_ptr<const Joint> joint = nullptr;
  Index position = 0;
};

/// All that defines one target's posterior: what a model file holds.
struct Specification {
  Schema schema;
  Observations rows;
  Recipe recipe = {};
  std::vector<Assumption> assumptions = {};
  std::vector<Note> notes = {};
  std::vector<Hyperparameters> members = {};  ///< Heaviest first; the weights add up to 1.
  Response response = {};
  NoiseShape noise_shape = {};
  Vector levels = {};  ///< If the shape depends on them: each row's, as the others predicted it.
  std::vector<Discounted> discounted = {};  ///< Ascending.
  Repeats repeats = Repeats::all_count;
  SolverPlan solver = {};  ///< Of the heaviest member, as are the rest.
  Report learned = {};     ///< What learning found: the optimiser's part and the parameters.
  JointPart part = {};
  Index searched_rows = 0;  ///< From which the fit made its choices; 0 if there was no fit.

  const std::shared_ptr<const Program>& program() const { return members.front().program; }
  const Vector& theta() const { return members.front().theta; }
  const Likelihood& likelihood() const;
  std::vector<Index> discounted_rows() const;
  /// y, with the median of the others in place of each discounted value.
  Vector sound_values() const;
  /// The rows' facts, with a weight of 0 for the discounted.
  RowFacts counted_facts() const;
};

/// The rows of a specification as a solver takes them.
struct Prepared {
  MeanModel mean;
  std::shared_ptr<const Dataset> data;
  Merging merging;  ///< Empty if every row counts.
  /// On the modelled scale, of the error bar that a new row is assumed to have.
  double typical_error_variance = 0;
  double typical_noise_factor = 1;  ///< Of a new row, where `weighs_precision`.
  /// For each of the user's rows, the part of its error bar that is owed to gaps; or empty.
  Vector gap_variance = {};
};

/// `x` is the rows' expanded inputs. The mean is bound to these rows, unless one is given.
Prepared prepare(const Specification& specification, Matrix x, const MeanModel* given = nullptr);

/// Σ log dy/dz over the rows that are measured: what the likelihood of y owes to the modelled scale
/// z. Unless `by_weight`, each counts once.
double log_jacobian(const Specification& specification, const Prepared& prepared,
                    bool by_weight = true);

/// Whether a weight only divides a row's noise variance, since that was learned without counting
/// the agreement of its copies. A new row then has a typical weight, and not that of 1.
bool weighs_precision(const Specification& specification);

/// The noise that is not learned: the user's, or else none for a count.
std::optional<double> held_noise(const Specification& specification);

/// Whether some row would have no variance of its own.
bool is_noise_free(const Specification& specification, std::optional<double> noise);
/// Whether this member's solver must do without noise: it has none, or as good as none.
bool lacks_noise(const Specification& specification, const Hyperparameters& member,
                 const Dataset& data);
/// Which repeated rows count in a fit.
Repeats repeats_in(const Specification& specification);

}  // namespace kriga
