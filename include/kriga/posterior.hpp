#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kriga/data.hpp"
#include "kriga/kernel.hpp"
#include "kriga/mean.hpp"
#include "kriga/options.hpp"
#include "kriga/prediction.hpp"
#include "kriga/provenance.hpp"
#include "kriga/report.hpp"

namespace kriga {

class Model;
struct Inversion;
struct InvertOptions;
struct Sensitivity;
struct SobolOptions;
struct WeightedPosterior;

/// Whole random functions. Called with m points it returns their values, one row a function;
/// the same point always gives the same values.
using SampledFunctions = std::function<Matrix(const Inputs& x)>;

/// A Gaussian process conditioned on data. It is immutable, cheap to copy, and safe to use from
/// several threads at once.
///
/// After `fit` it may be an average of several `members`, with one predictive distribution. What
/// belongs to one kernel and its values, such as `kernel`, `alpha` and `cv`, is the heaviest one's.
///
/// It holds one model a target, and those may be parts of one joint model. Methods that speak of
/// one target throw `UsageError` where there are several: pick one with `target`.
class Posterior {
 public:
  explicit Posterior(std::vector<std::shared_ptr<const Model>> models, Provenance provenance = {});

  std::vector<std::string> target_names() const;
  Posterior target(Index position) const;
  Posterior target(std::string_view name) const;
  /// The input columns, in the order in which unnamed points give them.
  const std::vector<Column>& columns() const;
  /// Columns of the training table that are no inputs because they were constant or followed
  /// another. New points need not have them. Where they do, a value that breaks the rule is
  /// `outside`, and makes the column an input on `update`.
  std::vector<Column> optional_columns() const;
  const std::string& y_error_name() const;

  /// The points that continue a series at its own step: so many for each label, a label at a time.
  /// Throws where the model has an input that cannot be continued, or the times no steady step.
  Inputs ahead(Index steps) const;

  Prediction predict(const Inputs& x, const PredictOptions& options = {}) const;
  /// One prediction for each group of points, of their average or their total. `by` has a number
  /// for each point, and the groups come in ascending order of it; without it there is one group.
  /// An observation is that average or total of new observations at all the points.
  Prediction average(const Inputs& x, const std::vector<Index>& by = {},
                     const PredictOptions& options = {}) const;
  Prediction total(const Inputs& x, const std::vector<Index>& by = {},
                   const PredictOptions& options = {}) const;
  /// The function's joint covariance, m × m, on the modelled scale.
  Matrix covariance(const Inputs& x) const;
  std::vector<Component> components(const Inputs& x) const;
  /// Throws `UnsupportedError` for a kernel that is not differentiable.
  Gradient gradient(const Inputs& x) const;
  /// The slope of `Prediction::sd_f`, in the shape of `Gradient::mean`.
  Matrix sd_gradient(const Inputs& x) const;
  /// How much of the function's variance each input accounts for. The two types are in
  /// kriga/sensitivity.hpp.
  Sensitivity sobol() const;
  Sensitivity sobol(const SobolOptions& options) const;
  /// The weight that the mean at each point gives to each observation, m × n.
  Matrix influence(const Inputs& x) const;

  /// Draws in the units of y, one a row: jointly, or for many points through `sample_functions`.
  Matrix sample(const Inputs& x, const SampleOptions& options = {}) const;
  /// The same for each target. The draws of those that share a model are joint.
  std::vector<Matrix> sample_targets(const Inputs& x, const SampleOptions& options = {}) const;
  SampledFunctions sample_functions(Index n, std::uint64_t seed = 0) const;
  /// The slopes of this posterior's `sample_functions`: for each, a matrix like `Gradient::mean`.
  std::vector<Matrix> sampled_gradients(const SampledFunctions& functions, const Inputs& x) const;

  /// Each training row predicted from all the others.
  Prediction loo(double level = 0.95) const;
  CrossValidation cv(const CvOptions& options = {}) const;

  /// Where x is, given values of the targets observed there: one row an observation, one column a
  /// target, and NaN where one is missing. The two types are in kriga/invert.hpp.
  Inversion invert(const Targets& observed) const;
  Inversion invert(const Targets& observed, const InvertOptions& options) const;

  /// The posterior with more rows and the same hyperparameters. `y` has one column a target. It is
  /// learned again, with a warning, if the rows break what the fit assumed of a column or a scale.
  Posterior update(const Inputs& x, const Targets& y, const Vector& y_error = {}) const;
  Posterior update(const Inputs& x, const Targets& y, const RowFacts& facts) const;
  /// The posterior without these of the training rows, at the same hyperparameters.
  Posterior forget(const std::vector<Index>& rows) const;
  /// The same with at most so many rows of each target: the latest by their dates, or if there are
  /// none, the last to have come.
  Posterior window(Index rows) const;
  /// Learns again on the present rows, with the fit's options and from the present hyperparameters.
  Posterior refit() const;

  /// Heaviest first; the weights add up to 1. Of more than two classes: each against the rest.
  std::vector<WeightedPosterior> members() const;

  /// α, one entry a training row: mean(x) = m(x) + Σ αᵢ k(xᵢ, x).
  Vector alpha() const;
  /// The estimated coefficients of the mean's basis.
  Vector mean_coefficients() const;
  /// Throws `UnsupportedError` unless the kernel has finitely many features.
  Weights weights() const;
  double log_marginal_likelihood() const;
  const Kernel& kernel() const;
  const Mean& mean() const;
  double noise() const;
  Transform transform() const;
  const Response& response() const;
  /// Empty unless the target is one of classes.
  const std::vector<std::string>& classes() const;
  /// Its held-out scores are computed on the first call.
  const Report& report() const;
  /// The report's text; or of many targets, one screen on them all.
  std::string summary() const;
  /// Those notes of the `fit` or `update` that made this posterior which say that it is not the
  /// model that was asked for, such as a column left out or rows merged.
  std::vector<std::string> warnings() const;

  const Inputs& training_inputs() const;
  const Vector& training_targets() const;
  const Vector& training_errors() const;
  /// The rows that the fit discounted have a weight of 0 here.
  RowFacts training_facts() const;
  const Provenance& provenance() const { return provenance_; }
  Posterior with_provenance(Provenance provenance) const {
    return Posterior(models_, std::move(provenance));
  }

  /// Writes the model, with its training data, atomically. A model that holds a user's function
  /// throws `UnsupportedError`.
  void save(const std::filesystem::path& path) const;
  /// The bytes that `save` writes.
  std::string serialize() const;

  const std::vector<std::shared_ptr<const Model>>& models() const { return models_; }

 private:
  const Model& only(std::string_view operation) const;

  std::vector<std::shared_ptr<const Model>> models_;
  Provenance provenance_;
};

struct WeightedPosterior {
  double weight = 0;
  Posterior posterior;
};

Posterior load(const std::filesystem::path& path);
Posterior deserialize(std::string_view bytes);

}  // namespace kriga
