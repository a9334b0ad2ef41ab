#include "kriga/point_predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"
#include "model/given.hpp"
#include "solver/point_kriging.hpp"

namespace kriga {
namespace {

PointKriging kriging_for(const Model& model) {
  constexpr Index most_rows = 20'000;
  const Specification& specification = model.specification();
  if (specification.program->has(&Family::has_feature_map) || holds_function(model.kernel()) ||
      specification.recipe.gp.mean.callable()) {
    throw UnsupportedError("a point predictor takes no features term and no user's function");
  }
  if (model.data().size() > most_rows) {
    throw LimitError(fmt::format("a point predictor takes at most {} rows, and the model has {}",
                                 most_rows, model.data().size()));
  }
  const Vector& theta = specification.theta;
  return {model.problem(), kernel_values(theta), measure(model.problem(), theta),
          specification.solver.jitter};
}

}  // namespace

struct PointPredictor::State {
  explicit State(std::shared_ptr<const Model> of)
      : model(std::move(of)),
        kriging(kriging_for(*model)),
        own_variance(likelihood_at(model->specification().theta).variance() +
                     model->typical_error_variance()) {}

  /// On the modelled scale.
  double location(std::span<const double> values) {
    Matrix& x = kriging.x;
    if (std::ssize(values) != x.cols()) {
      throw DataError(
          fmt::format("the model has {} inputs, and the point has {}", x.cols(), values.size()));
    }
    std::ranges::copy(values, x.data());
    if (!x.allFinite()) throw DataError("the point holds NaN or infinity");
    const MeanModel& mean = model->prepared().mean;
    mean.basis_at(x.data(), kriging.basis.data());
    return mean.known() + kriging.mean();
  }

  std::shared_ptr<const Model> model;
  PointKriging kriging;
  double own_variance;  ///< Of a new observation.
};

PointPredictor::PointPredictor(const Posterior& posterior) {
  if (posterior.models().size() > 1) {
    throw UsageError("a point predictor is of one target: pick one with target()");
  }
  state_ = std::make_unique<State>(posterior.models().front());
}

PointPredictor::PointPredictor(PointPredictor&& other) noexcept = default;
PointPredictor& PointPredictor::operator=(PointPredictor&& other) noexcept = default;
PointPredictor::~PointPredictor() = default;

double PointPredictor::mean(std::span<const double> x) {
  return state_->model->logarithmic() ? predict(x).mean : state_->location(x);
}

PointPrediction PointPredictor::predict(std::span<const double> x) {
  State& state = *state_;
  const double location = state.location(x);
  const auto [of_function, white] = state.kriging.variances();
  const double of_observation = of_function + white + state.own_variance;
  if (!state.model->logarithmic())
    return {location, std::sqrt(of_function), std::sqrt(of_observation)};
  return {lognormal_mean(location, of_observation), lognormal_sd(location, of_function),
          lognormal_sd(location, of_observation)};
}

}  // namespace kriga
