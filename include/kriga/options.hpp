#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kriga/observation.hpp"

namespace kriga {

enum class Objective {
  map,    ///< The marginal likelihood with weak priors on the hyperparameters.
  ml,     ///< The marginal likelihood alone.
  loo,    ///< The leave-one-out log predictive density.
  kfold,  ///< The k-fold log predictive density.
};

/// What `Prediction::lower` and `upper` are of: a new observation, or y's expected value.
enum class IntervalOf { observation, function };

/// Whether several targets are one model. With `automatic` they are where that predicts better,
/// unless a kernel is given.
enum class Joining { automatic, yes, no };

/// From and to the names that users type. An unknown one throws `UsageError` and lists the others.
Objective parse_objective(std::string_view name);
Transform parse_transform(std::string_view name);
IntervalOf parse_interval(std::string_view name);
NoiseForm parse_noise_form(std::string_view name);
Joining parse_joining(std::string_view name);
std::string_view name_of(Joining joining);
std::string_view name_of(NoiseForm form);
std::string_view name_of(Objective objective);
std::string_view name_of(Transform transform);

struct ConditionOptions {
  Vector y_error = {};            ///< One known sd a row (NaN for none), or empty.
  std::string y_error_name = {};  ///< The column that holds it in later tables.
  std::string solver = "auto";
  std::optional<int> neighbors = {};      ///< For the `vecchia` solver.
  Transform transform = Transform::none;  ///< `automatic` means none here.
  /// See `Response`. With "auto", classes and trials make a binomial, and an exposure a count.
  std::string likelihood = "auto";
  /// Of a Student's noise, its degrees of freedom; of a negative binomial, the r of its variance
  /// μ + μ²/r. The first is 4 unless given, and the second must be.
  std::optional<double> shape = {};
  Range y_range = {};         ///< The values that y can take. One at an end is censored there.
  Vector sample_weight = {};  ///< These are as in `RowFacts`.
  Vector trials = {};
  Vector exposure = {};
  Matrix at_most = {};
  Matrix at_least = {};
  KnownSlopes y_gradient = {};
  /// Inputs, by name, with which the predicted mean only rises, or only falls.
  std::vector<std::string> increasing = {};
  std::vector<std::string> decreasing = {};
};

struct FitOptions {
  Vector y_error = {};
  std::string y_error_name = {};
  std::string solver = "auto";
  std::optional<int> neighbors = {};
  Transform transform = Transform::automatic;
  Objective objective = Objective::map;
  std::optional<int> starts = {};  ///< Starting points a kernel; 1 trusts the formula's values.
  int folds = 10;                  ///< For `Objective::kfold`.
  /// Lowest and highest values, by parameter name, in place of the wide ones taken from the data.
  std::map<std::string, std::pair<double, double>> bounds = {};
  /// Treat the learned hyperparameters as known, so that intervals are mean ± z·sd.
  bool plug_in = false;
  /// With no kernel, use even the inputs that look like identifiers or repeat another.
  bool keep_inputs = false;
  /// See `Response`. With "auto", the fit chooses, unless it is given a kernel.
  std::string likelihood = "auto";
  /// Of a Student's noise, its degrees of freedom; of a negative binomial, the r of its variance
  /// μ + μ²/r. Unless given, it is learned.
  std::optional<double> shape = {};
  Range y_range = {};         ///< The values that y can take. One at an end is censored there.
  Vector sample_weight = {};  ///< These are as in `RowFacts`.
  Vector trials = {};
  Vector exposure = {};
  Matrix at_most = {};
  Matrix at_least = {};
  Joining joint = Joining::automatic;
  KnownSlopes y_gradient = {};
  /// Inputs, by name, with which the predicted mean only rises, or only falls.
  std::vector<std::string> increasing = {};
  std::vector<std::string> decreasing = {};
};

struct PredictOptions {
  Vector y_error = {};  ///< The new rows' error bars; empty or NaN means the training rows' RMS.
  double level = 0.95;  ///< Of the interval.
  IntervalOf interval = IntervalOf::observation;
  Vector trials = {};  ///< One entry a point, or one for all. Empty means 1.
  Vector exposure = {};
  /// Only `mean`, and for classes `probability` and `label`. On y's own scale that needs no
  /// variance, and so one pass over the rows a point.
  bool mean_only = false;
};

struct SampleOptions {
  Index n = 1;
  std::uint64_t seed = 0;
  bool noisy = false;  ///< Draw new observations, not the function.
  Vector trials = {};  ///< As for a prediction.
  Vector exposure = {};
};

/// Spans of time, squares of a map, or cubes, of one size.
struct Block {
  double size = 0;        ///< In the columns' own units: days for a date, and km for a place.
  bool duration = false;  ///< It was written with a unit of time.
  /// Unless named: for a duration the date; otherwise the place, or else up to three numbers.
  std::vector<std::string> columns = {};
};

/// A number, or a duration such as "30d". Throws `UsageError` for anything else.
Block parse_block(std::string_view size);

/// Which rows are held out together. With nothing set, one row at a time.
struct CvOptions {
  std::optional<int> folds = {};   ///< Seeded random folds, or with `forward` blocks of time.
  std::vector<Index> groups = {};  ///< One label a training row.
  /// Predict each block of the later half of the rows from all that came before it. Time is the
  /// date column, or the only input. Rows that are never predicted are left out of the result.
  bool forward = false;
  std::uint64_t seed = 0;
  double level = 0.95;
  /// Each block is a fold, or they are dealt at random into `folds`. With `forward` they are the
  /// blocks of time, and `folds` keeps the last so many.
  std::optional<Block> block = {};
  /// Make the fit again without each fold, with all its choices. In place of single rows, or of
  /// more groups or blocks, there are then 10 folds unless `folds` is given.
  bool refit = false;
};

}  // namespace kriga
