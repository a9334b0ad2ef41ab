#include "kriga/point_predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "kriga/error.hpp"
#include "model/given.hpp"
#include "model/monotone.hpp"
#include "solver/point_kriging.hpp"

namespace kriga {
namespace {

void require_suitable(const Model& model) {
  const Specification& specification = model.specification();
  if (specification.program()->has(&Family::has_feature_map) || holds_function(model.kernel()) ||
      specification.recipe.gp.mean.callable()) {
    throw UnsupportedError("a point predictor takes no features term and no user's function");
  }
  if (!model.classes().empty()) {
    throw UnsupportedError(
        "a point predictor is of one function: of several classes, pick one of the members");
  }
  const auto most_rows = static_cast<Index>(20'000 / std::sqrt(model.members().size()));
  if (model.data().size() > most_rows) {
    throw LimitError(fmt::format("a point predictor takes at most {} rows, and the model has {}",
                                 most_rows, model.data().size()));
  }
}

}  // namespace

struct PointPredictor::State {
  explicit State(std::shared_ptr<const Model> of)
      : model(std::move(of)),
        likelihood(model->specification().likelihood()),
        error_variance(model->typical_error_variance()) {
    require_suitable(*model);
    if (model->shares_noise() || model->prepared().mean.levels() ||
        has_monotone_effects(model->specification().recipe.options))
      return;
    for (const auto& member : model->members()) {
      const Hyperparameters& at = member->at();
      krigings.emplace_back(member->problem(), kernel_values(*at.program, at.theta),
                            member->measurements(), member->plan().jitter);
      noise_variances.push_back(likelihood.spread(at.shape()) * at.noise() * at.noise());
    }
  }

  /// Whether the point is in the model's own columns, with nothing missing, and the model such that
  /// `krigings` can predict it. Any other goes the general way.
  bool is_plain(std::span<const double> x) const {
    return !krigings.empty() && std::ssize(x) == krigings.front().x.cols() &&
           std::ranges::all_of(x, [](double value) { return std::isfinite(value); });
  }

  PointPrediction in_general(const Inputs& point) const {
    const Prediction p = model->predict(point, {});
    return {p.mean[0], p.sd_f[0], p.sd_y[0]};
  }

  /// One member's, on the modelled scale.
  double location(std::size_t member, std::span<const double> values) {
    PointKriging& kriging = krigings[member];
    Matrix& x = kriging.x;
    std::ranges::copy(values, x.data());
    const MeanModel& mean = model->prepared().mean;
    mean.basis_at(x.data(), kriging.basis.data());
    return mean.known() + kriging.mean();
  }

  std::shared_ptr<const Model> model;
  const Likelihood& likelihood;
  double error_variance;
  Vector level = Vector(1);
  Vector no_bar;
  std::deque<PointKriging> krigings;
  std::vector<double> noise_variances;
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
  const Model& model = *state_->model;
  if (!model.scale().is_identity() || !state_->is_plain(x)) return predict(x).mean;
  double sum = 0;
  for (std::size_t k = 0; k < model.members().size(); ++k) {
    sum += model.members()[k]->at().weight * state_->location(k, x);
  }
  return sum;
}

PointPrediction PointPredictor::predict_row(const Inputs& point) {
  if (point.rows() != 1)
    throw DataError(fmt::format("a point predictor takes one point, not {}", point.rows()));
  const Query query = state_->model->query(point);
  if (query.gap_shift.size() > 0 || !query.doubt.isZero(0) || state_->krigings.empty())
    return state_->in_general(point);
  return predict(std::span(query.x.values.data(), query.x.values.size()));
}

PointPrediction PointPredictor::predict(std::span<const double> x) {
  State& state = *state_;
  if (!state.is_plain(x)) return state.in_general(Eigen::RowVectorXd::Map(x.data(), std::ssize(x)));
  // The mixture's moments on the modelled scale, a member at a time (West 1979).
  Normal f;
  double noise = state.error_variance;
  double weight = 0;
  double factor = 1;
  for (std::size_t k = 0; k < state.krigings.size(); ++k) {
    const Hyperparameters& at = state.model->members()[k]->at();
    const double gap = state.location(k, x) - f.mean;
    if (k == 0) {
      state.level[0] = gap;
      factor = state.model->prepared().typical_noise_factor *
               state.model->specification().noise_shape.factor(
                   {state.krigings[0].x, state.level, state.no_bar}, 0);
    }
    const auto [plug_in, white] = state.krigings[k].variances();
    weight += at.weight;
    f.mean += gap * at.weight / weight;
    f.variance += at.weight * (at.inflation * plug_in + gap * gap * (1 - at.weight / weight));
    noise += at.weight * at.noise_inflation() * (white + factor * state.noise_variances[k]);
  }
  const ScaledMoments y = state.model->scale().moments(f, noise);
  const double shape = state.model->members().front()->at().shape();
  return {y.mean, std::sqrt(y.function_variance),
          std::sqrt(y.variance + state.likelihood.count_variance({y.mean, y.variance}, 1, shape))};
}

}  // namespace kriga
