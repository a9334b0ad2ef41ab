#include "kriga/invert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "invert/calibration.hpp"
#include "invert/observed.hpp"
#include "invert/request.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"

namespace kriga {
namespace inversion {
namespace {

void require_invertible(const Posterior& posterior, const InvertOptions& options) {
  const std::vector<Column>& columns = posterior.columns();
  if (columns.size() > 3) {
    throw UnsupportedError(
        fmt::format("invert takes one to three inputs, and the model has {}", columns.size()));
  }
  for (const Column& column : columns) {
    if (column.kind != ColumnKind::label) continue;
    throw UnsupportedError(
        fmt::format("invert takes numbers and dates, and '{}' holds labels", column.name));
  }
  const Observations& first = posterior.models().front()->specification().rows;
  for (const auto& model : posterior.models()) {
    const Observations& rows = model->specification().rows;
    if (!options.floor || rows.size() == first.size()) continue;
    throw DataError(fmt::format(
        "'{}' had empty cells when the model was fitted; fit it with the same floor in them",
        (rows.size() < first.size() ? rows : first).target));
  }
}

/// The targets' predictions, by the cheaper of two ways for each.
class Forecasts {
 public:
  Forecasts(const Models& models, const Sites& sites) : models_(models) {
    for (std::size_t j = 0; j < models.size(); ++j) {
      const Model& model = *models[j];
      const bool pooled = model.members().size() == 1 &&
                          model.data().size() > std::max<Index>(2 * sites.size(), 256);
      pooled_.emplace_back();
      if (pooled) pooled_.back().emplace(model, sites.rows[j], std::vector(sites.size(), true));
      const Index rows = pooled ? sites.size() : model.data().size();
      const Specification& specification = model.specification();
      const auto copies = static_cast<double>(model.members().size());
      flops_ += copies * specification.solver.prediction_flops(rows);
    }
  }

  /// As many as can be predicted in a few seconds, and searched in a millisecond or two a row.
  double affordable_points() const {
    const auto targets = static_cast<double>(models_.size());
    return std::clamp(std::min(1e11 / flops_, 6e5 / targets), 4096.0, 250'000.0);
  }

  Forecast at(const Matrix& points, bool with_noise) const {
    const Index targets = std::ssize(models_);
    require_memory(32 * static_cast<double>(points.rows() * targets), "the predictions to invert");
    Forecast forecast{Matrix(points.rows(), targets), Matrix(points.rows(), targets)};
    for (Index j = 0; j < targets; ++j) {
      report_progress("predicting", static_cast<double>(j) / static_cast<double>(targets));
      const Query query = query_at(*models_[j], points);
      const Latent latent = pooled_[j] ? pooled_[j]->latent(query) : models_[j]->latent(query);
      forecast.mean.col(j) = mixed_mean(latent.weights, latent.mean);
      forecast.variance.col(j) =
          mixed_variance(latent.weights, latent.mean,
                         with_noise ? latent.observation_variance : latent.function_variance);
    }
    if (forecast.mean.allFinite() && forecast.variance.allFinite()) return forecast;
    throw DataError("a prediction overflows: the range lies too far from the data for this kernel");
  }

 private:
  const Models& models_;
  std::vector<std::optional<PooledModel>> pooled_;
  double flops_ = 0;
};

}  // namespace
}  // namespace inversion

Inversion Posterior::invert(const Targets& observed) const { return invert(observed, {}); }

Inversion Posterior::invert(const Targets& observed, const InvertOptions& options) const {
  using namespace inversion;
  require_invertible(*this, options);
  const Observed matched = match_observed(*this, observed, options);
  const Models& models = matched.functions;

  const Sites sites(models);
  const Matrix candidates = options.candidates
                                ? candidate_points(models.front()->specification().schema, options)
                                : Matrix();
  const Box training{sites.points.colwise().minCoeff(), sites.points.colwise().maxCoeff()};
  const Box box = options.candidates ? training : prior_box(columns(), training, options);
  const Calibration calibration = options.calibrate && options.noise
                                      ? calibrate(models, sites)
                                      : Calibration{{}, Vector::Zero(std::ssize(models))};
  const Forecasts forecasts(models, sites);
  const Forecaster forecaster = [&](const Matrix& points) {
    Forecast forecast = forecasts.at(points, options.noise);
    forecast.variance.rowwise() += calibration.scatter_variances.transpose();
    return forecast;
  };
  Inversion result =
      summarize(options.candidates ? Surface(candidates, forecaster)
                                   : fine_surface(box, forecasts.affordable_points(), forecaster),
                matched.readings, calibration.errors, options);
  result.inputs = columns();
  return result;
}

}  // namespace kriga
