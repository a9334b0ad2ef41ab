#include "invert/observed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "invert/request.hpp"
#include "kriga/error.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"

namespace kriga::inversion {
namespace {

constexpr double unseen = std::numeric_limits<double>::quiet_NaN();

/// The column of each of the model's targets, matched by name if the observations have names.
std::vector<Index> in_model_order(const std::vector<std::string>& names, const Targets& observed) {
  const Index count = std::ssize(names);
  std::vector<Index> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  if (observed.names.empty() || (count == 1 && observed.values.cols() == 1)) {
    if (observed.values.cols() == count) return columns;
    throw DataError(fmt::format("the model has {} target{}, and the observations have {} columns",
                                count, count == 1 ? "" : "s", observed.values.cols()));
  }
  if (std::ssize(observed.names) != observed.values.cols()) {
    throw DataError("the observations need one name a column");
  }
  for (Index j = 0; j < count; ++j) {
    const auto found = std::ranges::find(observed.names, names[j]);
    if (found == observed.names.end()) {
      throw DataError(
          fmt::format("the observations have no column '{}'; if it was not measured, "
                      "give one that is empty",
                      names[j]));
    }
    columns[j] = found - observed.names.begin();
  }
  return columns;
}

/// Counts as they are, and classes by their position in the model's list. Throws for what is
/// neither.
Vector checked_counts(const Specification& fitted, Observations rows) {
  const Eigen::ArrayX<bool> missing = rows.y.array().isNaN();
  rows.y = missing.select(0, rows.y);
  rows = in_classes(std::move(rows), fitted.rows.classes);
  if (rows.classes.size() > fitted.response.classes.size()) {
    for (Index i = 0; i < rows.size(); ++i) {
      const auto position = static_cast<std::size_t>(rows.y[i]);
      if (missing[i] || position < fitted.response.classes.size()) continue;
      throw DataError(
          fmt::format("row {} of the observations has '{}', which is no class of this model", i,
                      rows.classes[position]));
    }
  }
  rows.y = missing.select(0, rows.y);
  if (const std::string fault = fault_in_rows(fitted.response, rows); !fault.empty())
    throw DataError(fault);
  return missing.select(unseen, rows.y);
}

void add_function(std::shared_ptr<const Model> model, Vector values, Vector sizes,
                  const InvertOptions& options, Observed& all) {
  const Scale& scale = model->scale();
  const Range& range = model->specification().response.range;
  Reader reader{.sizes = std::move(sizes)};
  Vector variances = Vector::Zero(values.size());
  if (model->problem().likelihood->counts()) {
    reader.likelihood = model->problem().likelihood;
    reader.shape = model->members().front()->at().shape();
  }
  if (std::isfinite(range.low)) reader.ends.low = scale.forward(range.low);
  if (std::isfinite(range.high)) reader.ends.high = scale.forward(range.high);
  for (Index i = 0; i < values.size() && !reader.likelihood->counts(); ++i) {
    const double own = std::sqrt(own_variance(options, i));
    variances[i] =
        std::isnan(own) ? model->typical_error_variance() : scale.error_variance(values[i], own);
    const bool possible = !(values[i] < range.low || values[i] > range.high);
    values[i] = scale.forward(values[i]);
    if (possible && !std::isinf(values[i])) continue;
    values[i] = std::clamp(values[i], -700.0, 700.0);  // It is to fit nowhere.
    variances[i] = 0;
  }
  const Index count = std::ssize(all.functions);
  all.readings.values.conservativeResize(values.size(), count + 1);
  all.readings.variances.conservativeResize(values.size(), count + 1);
  all.readings.values.col(count) = values;
  all.readings.variances.col(count) = variances;
  all.readings.readers.push_back(std::move(reader));
  all.functions.push_back(std::move(model));
}

}  // namespace

Observed match_observed(const Posterior& posterior, const Targets& observed,
                        const InvertOptions& options) {
  const std::vector<Index> columns = in_model_order(posterior.target_names(), observed);
  const Matrix values = checked_observations(observed.values(Eigen::all, columns), options);
  const Inputs unnamed(Matrix(values.rows(), 0));
  Observed all;
  for (Index j = 0; j < values.cols(); ++j) {
    const auto& model = posterior.models()[j];
    const Specification& fitted = model->specification();
    // A target that never varied says nothing of x, and its variance is only rounding.
    if (spread(fitted.rows.y) == 0) continue;
    const Vector sizes = sizes_at(fitted.response, options.trials, options.exposure, unnamed);
    Observations rows{fitted.rows.target,
                      unnamed,
                      values.col(j),
                      {.trials = options.trials.size() > 0 ? sizes : Vector()}};
    if (std::ssize(observed.classes) > columns[j]) rows.classes = observed.classes[columns[j]];
    const Vector own =
        fitted.likelihood().counts() ? checked_counts(fitted, std::move(rows)) : rows.y;
    if (model->classes().empty()) add_function(model, own, sizes, options, all);
    for (double position = 0; const auto& one : model->classes()) {
      add_function(one, (own.array() == position++).select(Vector::Ones(own.size()), unseen), {},
                   options, all);
    }
  }
  if (all.functions.empty()) throw DataError("no target varies, so none can tell the inputs");
  return all;
}

}  // namespace kriga::inversion
