#include "kriga/point_predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/blocks.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "solver/dense/factorization.hpp"

namespace kriga {
namespace {

Factorization factorize_for_points(const Model& model) {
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
  std::optional<Factorization> found;
  least_jitter(
      [&](double jitter) {
        found = Factorization::of(model.problem(), specification.theta, jitter);
        return found.has_value();
      },
      specification.solver.jitter);
  return std::move(*found);
}

}  // namespace

struct PointPredictor::State {
  explicit State(std::shared_ptr<const Model> of)
      : model(std::move(of)),
        at(factorize_for_points(*model)),
        alpha(at.unwhiten(at.mean.residual)),
        error_variance(model->typical_error_variance()),
        x(1, model->data().x.cols()),
        point(1, at.kernel.program().coordinates),
        cross(at.size()),
        basis(at.mean.coefficients.size()),
        prior(1) {}

  /// On the modelled scale. Leaves k* in `cross` and h(x) in `basis`.
  double location(std::span<const double> values) {
    if (std::ssize(values) != x.cols()) {
      throw DataError(
          fmt::format("the model has {} inputs, and the point has {}", x.cols(), values.size()));
    }
    std::ranges::copy(values, x.data());
    if (!x.allFinite()) throw DataError("the point holds NaN or infinity");
    point.assign(at.kernel.program(), at.kernel.theta(), x, Role::function);
    fill_block(at.kernel, at.points, point, cross);
    const MeanModel& mean = model->prepared().mean;
    mean.basis_at(x.data(), basis.data());
    return mean.known() + basis.dot(at.mean.coefficients) + cross.dot(alpha);
  }

  double prior_variance(Role role) {
    point.assign(at.kernel.program(), at.kernel.theta(), x, role);
    fill_diagonal(at.kernel, point, prior);
    return prior[0];
  }

  std::shared_ptr<const Model> model;
  Factorization at;
  Vector alpha;
  double error_variance;
  Matrix x;
  Points point;
  Vector cross;
  Vector basis;
  Vector prior;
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
  const Factorization& at = state.at;
  const double location = state.location(x);
  at.lower.solve(state.cross);
  trsm(Side::left, at.mean.factor, Op::plain, state.basis);
  gemm(-1, at.mean.directions, Op::transposed, state.cross, Op::plain, 1, state.basis);

  const double prior = state.prior_variance(Role::function);
  const double of_function =
      std::max(prior - state.cross.squaredNorm(), 0.0) + state.basis.squaredNorm();
  const double of_observation = of_function + (state.prior_variance(Role::observation) - prior) +
                                likelihood_at(at.kernel.theta()).variance() + state.error_variance;
  if (!state.model->logarithmic())
    return {location, std::sqrt(of_function), std::sqrt(of_observation)};
  return {lognormal_mean(location, of_observation), lognormal_sd(location, of_function),
          lognormal_sd(location, of_observation)};
}

}  // namespace kriga
