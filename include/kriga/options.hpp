#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

enum class Objective {
  map,    ///< The marginal likelihood with weak priors on the hyperparameters.
  ml,     ///< The marginal likelihood alone.
  loo,    ///< The leave-one-out log predictive density.
  kfold,  ///< The k-fold log predictive density.
};

enum class Transform { automatic, none, log };

/// From and to the names that users type. An unknown one throws `UsageError` and lists the others.
Objective parse_objective(std::string_view name);
Transform parse_transform(std::string_view name);
std::string_view name_of(Objective objective);
std::string_view name_of(Transform transform);

struct ConditionOptions {
  Vector y_error = {};            ///< One known sd a row, or empty.
  std::string y_error_name = {};  ///< The column that holds it in later tables.
  std::string solver = "auto";
  std::optional<int> neighbors = {};      ///< For the `vecchia` solver.
  Transform transform = Transform::none;  ///< `automatic` means none here.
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
};

struct PredictOptions {
  Vector y_error = {};  ///< The new rows' error bars; empty or NaN means the training rows' RMS.
  double level = 0.95;  ///< Of the interval for a new observation.
};

struct SampleOptions {
  Index n = 1;
  std::uint64_t seed = 0;
  bool noisy = false;  ///< Draw new observations, not the function.
};

/// Which rows are held out together. With nothing set, one row at a time.
struct CvOptions {
  std::optional<int> folds = {};   ///< Seeded random folds, or with `forward` blocks of time.
  std::vector<Index> groups = {};  ///< One label a training row.
  /// Predict each block of the later half of the rows from all that came before it. Time is the
  /// date column, or the only input. Rows that are never predicted are left out of the result.
  bool forward = false;
  std::uint64_t seed = 0;
  double level = 0.95;
};

}  // namespace kriga
