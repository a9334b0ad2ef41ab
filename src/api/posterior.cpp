#include "kriga/posterior.hpp"

#include <fmt/format.h>

#include <cmath>

#include "api/forget.hpp"
#include "api/refit.hpp"
#include "api/update.hpp"
#include "assess/cross_validation.hpp"
#include "assess/diagnosis.hpp"
#include "assess/joint_text.hpp"
#include "data/ahead.hpp"
#include "data/names.hpp"
#include "design/sensitivity.hpp"
#include "kriga/error.hpp"
#include "model/differences.hpp"
#include "model/labels.hpp"
#include "model/sampling.hpp"
#include "model/slopes.hpp"
#include "model/totals.hpp"
#include "numeric/memory.hpp"

namespace kriga {
namespace {

constexpr Index most_covariance_points = 20'000;

double bytes_of(Index rows, Index columns) {
  return 8 * static_cast<double>(rows) * static_cast<double>(columns);
}

const Model& one_function(const Model& model, std::string_view operation) {
  if (model.classes().empty()) return model;
  throw UnsupportedError(
      fmt::format("{} is of one function, and this model has one for each of {} classes: pick one "
                  "from its members",
                  operation, model.classes().size()));
}

/// With a column for each of the user's rows: zeros for those that were merged into another.
Matrix over_user_rows(const Model& model, Matrix by_data_row) {
  const Index rows = model.specification().rows.size();
  if (by_data_row.cols() == rows) return by_data_row;
  Matrix result = Matrix::Zero(by_data_row.rows(), rows);
  for (Index i = 0; i < by_data_row.cols(); ++i) result.col(model.user_row(i)) = by_data_row.col(i);
  return result;
}

}  // namespace

Posterior::Posterior(std::vector<std::shared_ptr<const Model>> models, Provenance provenance)
    : models_(std::move(models)), provenance_(std::move(provenance)) {
  if (models_.empty()) throw UsageError("a posterior needs at least one target");
}

const Model& Posterior::only(std::string_view operation) const {
  if (models_.size() == 1) return *models_.front();
  throw UsageError(fmt::format("{} is of one target, and this model has {}: pick one with target()",
                               operation, list_some(target_names())));
}

std::vector<std::string> Posterior::target_names() const {
  std::vector<std::string> names;
  for (const auto& model : models_) names.push_back(model->specification().rows.target);
  return names;
}

Posterior Posterior::target(Index position) const {
  if (position >= 0 && position < std::ssize(models_))
    return Posterior({models_[position]}, provenance_);
  throw UsageError(
      fmt::format("there is no target {}: the model has {}", position, models_.size()));
}

Posterior Posterior::target(std::string_view name) const {
  return Posterior({models_[choose("target", name, target_names())]}, provenance_);
}

const std::vector<Column>& Posterior::columns() const {
  return models_.front()->specification().schema.columns;
}

std::vector<Column> Posterior::optional_columns() const {
  return models_.front()->specification().schema.optional;
}

std::vector<std::string> Posterior::warnings() const {
  std::vector<std::string> texts;
  const auto add = [&](const std::string& text) {
    if (!text.empty() && std::ranges::count(texts, text) == 0) texts.push_back(text);
  };
  for (const auto& model : models_) {
    for (const Note& note : model->specification().notes) {
      if (note.warns) add(note.text);
    }
    add(model->specification().solver.warning);
  }
  return texts;
}

const std::string& Posterior::y_error_name() const {
  return models_.front()->specification().recipe.options.y_error_name;
}

Inputs Posterior::ahead(Index steps) const {
  Inputs seen(Matrix(0, std::ssize(columns())), columns());
  // Targets that lack no row have the same ones.
  const Inputs& first = models_.front()->specification().rows.x;
  for (const auto& model : models_) {
    const Observations& own = model->specification().rows;
    if (seen.rows() == 0 || own.x.rows() != first.rows() || own.x.values != first.values)
      seen.values = stack_rows(seen.values, own.given_inputs().values);
  }
  seen.columns = columns_as_taken(*models_.front());
  Inputs points = points_ahead(seen, steps);
  points.columns = columns();
  return points;
}

Prediction Posterior::predict(const Inputs& x, const PredictOptions& options) const {
  const Model& model = only("predict");
  // Values that were learned are in doubt by far more than rounding; given ones are exact.
  const bool roughly = model.specification().learned.optimizer.has_value();
  Prediction prediction = model.predict(x, options, roughly);
  if (options.mean_only) return means_of(std::move(prediction), model.specification().response);
  prediction.plain = model.plain_mean();
  return prediction;
}

Prediction Posterior::average(const Inputs& x, const std::vector<Index>& by,
                              const PredictOptions& options) const {
  return predict_groups(only("average"), x, by, options, Summary::average);
}

Prediction Posterior::total(const Inputs& x, const std::vector<Index>& by,
                            const PredictOptions& options) const {
  return predict_groups(only("total"), x, by, options, Summary::total);
}

Matrix Posterior::covariance(const Inputs& x) const {
  const Model& model = one_function(only("covariance"), "covariance");
  if (x.rows() > most_covariance_points) {
    throw LimitError(fmt::format("a joint covariance is limited to {} points, and there are {}",
                                 most_covariance_points, x.rows()));
  }
  require_memory(2 * bytes_of(x.rows(), x.rows()), "the joint covariance");
  return model.covariance(model.query(x));
}

std::vector<Component> Posterior::components(const Inputs& x) const {
  const Model& model = one_function(only("components"), "components");
  const Query query = model.query(x);
  const std::vector<Summand> summands = model.specification().program()->summands();
  std::vector<Component> result;
  for (Moments& part : model.conditioned().components(query.rows)) {
    result.push_back({result.empty() ? "mean" : summands[result.size() - 1].name,
                      std::move(part.mean), part.variance.cwiseSqrt()});
  }
  result.front().mean += query.known_mean;
  if (query.gap_shift.size() > 0) result.front().mean += query.gap_shift.col(0);
  if (model.members().size() > 1) {  // The others' terms may be different ones.
    const Matrix means = model.means(query);
    result.front().mean += mixed_mean(model.weights(), means) - means.col(0);
  }
  return result;
}

Gradient Posterior::gradient(const Inputs& x) const {
  return gradient_of(one_function(only("gradient"), "gradient"), x);
}

Matrix Posterior::sd_gradient(const Inputs& x) const {
  return sd_gradient_of(one_function(only("sd_gradient"), "sd_gradient"), x);
}

Sensitivity Posterior::sobol() const { return sobol({}); }

Sensitivity Posterior::sobol(const SobolOptions& options) const {
  return design::sobol_indices(one_function(only("sobol"), "sobol"), options);
}

Matrix Posterior::influence(const Inputs& x) const {
  const Model& model = one_function(only("influence"), "influence");
  require_memory(2 * bytes_of(x.rows(), model.data().size()), "the influence matrix");
  const Rows rows = model.query(x).rows;
  Matrix sum = Matrix::Zero(x.rows(), model.data().size());
  for (const auto& member : model.members()) {
    sum += member->at().weight * member->conditioned().influence(rows);
  }
  return over_user_rows(model, std::move(sum));
}

Matrix Posterior::sample(const Inputs& x, const SampleOptions& options) const {
  return sample_posterior(only("sample"), x, options);
}

std::vector<Matrix> Posterior::sample_targets(const Inputs& x, const SampleOptions& options) const {
  std::vector<Matrix> draws;
  std::optional<std::uint64_t> joint_seed;
  for (const auto& model : models_) {
    SampleOptions own = options;
    // Independent of each other, and of those of a neighbouring seed.
    own.seed += std::uint64_t{draws.size()} << 40U;
    if (model->specification().part.joint) own.seed = *(joint_seed = joint_seed.value_or(own.seed));
    draws.push_back(sample_posterior(*model, x, own));
  }
  return draws;
}

std::string Posterior::summary() const { return summary_of(models_); }

SampledFunctions Posterior::sample_functions(Index n, std::uint64_t seed) const {
  only("sample_functions");
  return posterior_functions(models_.front(), n, seed);
}

std::vector<Matrix> Posterior::sampled_gradients(const SampledFunctions& functions,
                                                 const Inputs& x) const {
  return gradients_of(one_function(only("gradient"), "gradient"), functions, x);
}

Prediction Posterior::loo(double level) const { return cv({.level = level}).prediction; }

CrossValidation Posterior::cv(const CvOptions& options) const {
  const Model& model = only("cross-validation");
  // Of a model that was given its values, there is no fit to make again.
  if (options.refit && model.specification().learned.optimizer)
    return cross_validate_refitting(model, options);
  return cross_validate(model, options);
}

Posterior Posterior::update(const Inputs& x, const Targets& y, const Vector& y_error) const {
  return update(x, y, RowFacts{.y_error = y_error});
}

Posterior Posterior::update(const Inputs& x, const Targets& y, const RowFacts& facts) const {
  const std::vector<std::string> names = target_names();
  if (y.values.cols() != std::ssize(names)) {
    throw DataError(fmt::format("the model has {} target{}, and y has {} columns", names.size(),
                                names.size() == 1 ? "" : "s", y.values.cols()));
  }
  Targets named = y;
  if (y.names.empty() || names.size() == 1) named.names = names;
  return Posterior(update_models(models_, x, named, facts), provenance_);
}

Posterior Posterior::forget(const std::vector<Index>& rows) const {
  return Posterior(forget_rows(models_, rows), provenance_);
}

Posterior Posterior::window(Index rows) const {
  return Posterior(keep_latest(models_, rows), provenance_);
}

Posterior Posterior::refit() const { return Posterior(refit_models(models_), provenance_); }

std::vector<WeightedPosterior> Posterior::members() const {
  const Model& model = only("members");
  std::vector<WeightedPosterior> all;
  for (const auto& one : model.classes()) {
    all.push_back({1 / static_cast<double>(model.classes().size()), Posterior({one}, provenance_)});
  }
  if (!all.empty()) return all;
  for (const double weight : model.weights()) {
    all.push_back({weight, Posterior({model.alone(std::ssize(all))}, provenance_)});
  }
  return all;
}

Vector Posterior::alpha() const {
  const Model& model = one_function(only("alpha"), "alpha");
  return over_user_rows(model, model.conditioned().alpha().transpose()).transpose();
}

Vector Posterior::mean_coefficients() const {
  const Model& model = one_function(only("mean_coefficients"), "mean_coefficients");
  return model.prepared().mean.user_coefficients(model.conditioned().coefficients());
}

Weights Posterior::weights() const {
  const Model& model = one_function(only("weights"), "weights");
  return feature_weights(model.problem(), model.specification().theta(),
                         model.members().front()->measurements(), model.conditioned());
}

double Posterior::log_marginal_likelihood() const {
  return only("log_marginal_likelihood").log_marginal_likelihood();
}

const Kernel& Posterior::kernel() const { return only("kernel").kernel(); }
const Mean& Posterior::mean() const { return models_.front()->specification().recipe.gp.mean; }
double Posterior::noise() const { return only("noise").specification().members.front().noise(); }
Transform Posterior::transform() const {
  return only("transform").specification().response.transform;
}
const Response& Posterior::response() const { return only("response").specification().response; }
const std::vector<std::string>& Posterior::classes() const {
  return only("classes").specification().response.classes;
}
const Report& Posterior::report() const { return only("report").report(diagnose); }

const Inputs& Posterior::training_inputs() const {
  return only("training_inputs").specification().rows.x;
}

const Vector& Posterior::training_targets() const {
  return only("training_targets").specification().rows.y;
}

const Vector& Posterior::training_errors() const {
  return only("training_errors").specification().rows.facts.y_error;
}

RowFacts Posterior::training_facts() const {
  return only("training_facts").specification().counted_facts();
}

}  // namespace kriga
