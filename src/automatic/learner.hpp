// Learning one data set's hyperparameters: many starts and kernels on a few hundred rows, the best
// of them on ever more, and the winner on all.
#pragma once

#include <memory>
#include <vector>

#include "inference/inference.hpp"
#include "kriga/options.hpp"
#include "learn/optimizer.hpp"
#include "learn/parameter_space.hpp"

namespace kriga {

struct LearnSettings {
  SpaceSettings space = {};
  SolverNeeds solver = {};
  Objective objective = Objective::map;
  int folds = 10;
  std::optional<int> starts = {};
  /// Of a field whose kernel is to be chosen: with many rows, held-out blocks in them choose it.
  std::vector<Index> spatial_columns = {};
  Index time_column = -1;  ///< Of a series, whose rows are then sampled in runs.
  /// The kernel has a few features, so that one pass over all rows costs less than any sampling.
  bool few_features = false;
};

/// One kernel on its way from one start to an optimum.
struct Trial {
  std::shared_ptr<const ParameterSpace> space;
  Ascent ascent = {};
  Index rows = 0;      ///< That `ascent` was run on; 0 if it is only a start.
  double penalty = 0;  ///< For the kernel's complexity.

  Vector theta() const { return space->to_theta(ascent.z); }
  const std::shared_ptr<const Program>& program() const { return space->program(); }
  double score() const {
    return ascent.at.ok ? ascent.at.value - penalty : -std::numeric_limits<double>::infinity();
  }
};

/// The objective that one trial climbs, on one set of rows.
class Criterion {
 public:
  Criterion(std::shared_ptr<const ParameterSpace> space, const std::shared_ptr<const Dataset>& data,
            const SolverNeeds& needs, bool with_prior, Folds held_out = {});

  Evaluation operator()(const Vector& z, bool with_derivatives);
  Ascent climb(const Vector& start, const AscentOptions& options,
               const std::function<void()>& on_evaluation);

 private:
  std::shared_ptr<const ParameterSpace> space_;
  Evidence evidence_;
  bool with_prior_;
  Folds held_out_;
  double jitter_;
};

class Learner {
 public:
  Learner(std::shared_ptr<const Dataset> data, LearnSettings settings);

  const Dataset& data() const { return *data_; }
  const Scales& scales() const { return scales_; }
  const LearnSettings& settings() const { return settings_; }
  /// The rows on which `explore` works, and their positions in the data.
  const std::shared_ptr<const Dataset>& sample() const { return sample_; }
  std::vector<Index> sample_rows() const { return first_rows(sample_->size()); }
  int starts_tried() const { return starts_tried_; }
  /// On how `finish` went about it, for the summary.
  const std::vector<std::string>& notes() const { return notes_; }

  std::shared_ptr<const ParameterSpace> space_of(std::shared_ptr<const Program> program) const;

  /// Climbs from each start on the sample. Returns the distinct optima, best first.
  std::vector<Trial> explore(std::vector<Trial> starts);
  /// Takes the promising ones on to all rows. Returns those that got there, best first.
  std::vector<Trial> finish(std::vector<Trial> trials);

  /// A trial's posterior on the sample.
  std::shared_ptr<const Conditioned> condition_on_sample(const Trial& trial) const;
  /// The log posterior of a trial's kernel on all rows.
  Criterion criterion(const Trial& trial) const;

 private:
  std::vector<Index> first_rows(Index count) const;
  std::shared_ptr<const Dataset> subset(Index count) const;
  /// Whether a kernel's likelihood on all rows is out of an exact solver's reach.
  bool needs_approximation(const Trial& trial) const;
  SolverNeeds needs_for(const Trial& trial, const Dataset& rows) const;
  /// A contest compares the trials' values, and ends those that cannot win.
  enum class Race { contest, each_alone };
  void race(std::vector<Trial>& trials, const std::shared_ptr<const Dataset>& rows,
            double tolerance, std::string_view stage, Race kind = Race::contest) const;
  void choose_approximately(std::vector<Trial>& trials) const;
  void choose_on_blocks(std::vector<Trial>& trials);
  bool is_flattered(const Trial& trial) const;
  void relearn_exactly(Trial& trial);
  void finish_exactly(Trial& trial) const;
  void learn_from_held_out(Trial& trial) const;

  std::shared_ptr<const Dataset> data_;
  LearnSettings settings_;
  Scales scales_;
  std::vector<Index> order_;
  std::shared_ptr<const Dataset> sample_;
  int starts_tried_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace kriga
