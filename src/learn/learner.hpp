// Climbing on one data set: roughly on a sample of its rows, or on more, and to the top on all.
#pragma once

#include <string>
#include <vector>

#include "kriga/options.hpp"
#include "learn/trial.hpp"

namespace kriga {

struct LearnSettings {
  SpaceSettings space = {};
  SolverNeeds solver = {};
  Objective objective = Objective::map;
  int folds = 10;
  Index time_column = -1;  ///< Of a series, whose rows are then sampled in runs.
  /// The kernel has a few features, so that one pass over all rows costs less than any sampling.
  bool few_features = false;
  /// The kernel is for the fit to choose, beside a constant, and so may be a structural model.
  bool may_be_structural = false;
  /// Beside that time, where the rows are a network: they are then sampled in patches.
  std::vector<Index> place_columns = {};

  bool by_likelihood() const { return objective == Objective::map || objective == Objective::ml; }
};

/// The gain in log likelihood that the last climb on so many rows may leave.
double last_tolerance(Index rows);

class Learner {
 public:
  Learner(std::shared_ptr<const Dataset> data, LearnSettings settings);

  const Dataset& data() const { return *data_; }
  const Scales& scales() const { return scales_; }
  const LearnSettings& settings() const { return settings_; }
  /// A few hundred rows.
  const std::shared_ptr<const Dataset>& sample() const { return sample_; }
  /// Each holds the smaller ones; and their positions in the data.
  std::shared_ptr<const Dataset> subset(Index count) const;
  std::vector<Index> first_rows(Index count) const;

  /// A `selective` one never pools its lengths.
  std::shared_ptr<const ParameterSpace> space_of(std::shared_ptr<const Program> program,
                                                 bool selective = false) const;
  /// The solver that would learn this kernel on all rows.
  SolverPlan plan_for(const std::shared_ptr<const Program>& program) const;
  bool needs_approximation(const Trial& trial) const { return !plan_for(trial.program()).exact(); }
  /// All rows are more than a processor learns exactly. They are then spent sparingly, and alike
  /// whether an approximation or a GPU takes them.
  bool is_large(const Trial& trial) const { return plan_for(trial.program()).is_large(); }
  Problem problem(const Trial& trial, std::shared_ptr<const Dataset> rows) const {
    return {trial.program(), std::move(rows), settings_.space.likelihood};
  }
  /// The log posterior of a trial's kernel on the sample, or on all rows.
  Criterion criterion(const Trial& trial, bool on_sample = false) const;
  Criterion criterion(const Trial& trial, const std::shared_ptr<const Dataset>& rows) const;

  /// Leaves the distinct optima on these rows, best first. They are rough, and a trial that cannot
  /// reach the best one gives up, unless this is the `last` climb. `stage` is for reports of
  /// progress.
  void climb(std::vector<Trial>& trials, const std::shared_ptr<const Dataset>& rows,
             std::string_view stage, bool last = false) const;
  /// Takes the first trial to the top of the user's objective on all rows, and returns anything
  /// unusual in how. Throws `FitError` if there is none, or it fails.
  std::optional<std::string> finish(std::vector<Trial>& trials) const;

 private:
  SolverNeeds needs_for(const Trial& trial, const Dataset& rows) const;
  bool is_flattered(const Trial& trial) const;
  void climb_exactly(Trial& trial, Index rows, const AscentOptions& options) const;
  void learn_from_held_out(Trial& trial) const;

  std::shared_ptr<const Dataset> data_;
  LearnSettings settings_;
  Scales scales_;
  std::vector<Index> order_;
  std::shared_ptr<const Dataset> sample_;
};

}  // namespace kriga
