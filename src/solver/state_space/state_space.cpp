#include "solver/state_space/state_space.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "kriga/error.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/cavities.hpp"
#include "solver/dense/dense.hpp"
#include "solver/state_space/convolution.hpp"
#include "solver/state_space/gradient.hpp"
#include "solver/state_space/posterior.hpp"

namespace kriga {
namespace state_space {
namespace {

std::string too_many_states() {
  return fmt::format("takes at most {} states, and a periodic term this sharp needs more",
                     most_states);
}

/// Of one evaluation. The cube is for a covariance that outgrows the caches.
double flops_a_row(Index states) {
  const auto size = static_cast<double>(states + 4);
  return 8000 + size * size * (15 + size / 10);
}

/// On the few rows where the two compete, the dense solver is this much slower than its flops say.
constexpr double dense_slowness = 4;
/// With fewer rows the dense solver takes under a millisecond, and has every operation in closed
/// form. So this one is there only if it was asked for.
constexpr Index fewest_quoted_rows = 200;

/// ½ uᵀ P u for the columns u_p = (∂C/∂ log θ_p) α, with P the precision of y when β is unknown.
Matrix average_information(const Filtered& at, const Wanted& wanted, const ConstView& alpha) {
  const Filter filter = at.filter.of(covariance_derivatives(*at.system, wanted, alpha));
  constexpr Index block = 1 << 14;
  const Index count = filter.columns();
  const Index means = at.mean.directions.cols();
  Matrix parts(count * (count + means), (alpha.size() + block - 1) / block);
  parallel_blocks(alpha.size(), block, [&](Index first, Index rows) {
    const auto whitened = filter.whitened().middleRows(first, rows);
    auto part = Matrix::Map(parts.col(first / block).data(), count, count + means).setZero();
    for (Index p = 0; p < count; ++p) {
      for (Index q = 0; q <= p; ++q) part(p, q) = whitened.col(p).dot(whitened.col(q));
      for (Index k = 0; k < means; ++k)
        part(p, count + k) = whitened.col(p).dot(at.mean.directions.col(k).segment(first, rows));
    }
  });
  const Matrix sums = parts.rowwise().sum().reshaped(count, count + means);
  Matrix information = sums.leftCols(count) / 2;
  syrk(-0.5, sums.rightCols(means), Op::plain, 1, information);
  symmetrize(information);
  return information;
}

/// What makes y − Hβ of [H y], and beside it if wanted H F⁻ᵀ, which C⁻¹ turns into B.
Matrix residual_weights(const MeanEstimate& mean, bool with_mean_part) {
  const Index count = mean.coefficients.size();
  Matrix weights = Matrix::Zero(count + 1, with_mean_part ? count + 1 : 1);
  weights.col(0) << -mean.coefficients, 1;
  if (with_mean_part) {
    weights.topRightCorner(count, count).setIdentity();
    trsm(Side::left, mean.factor, Op::transposed, weights.topRightCorner(count, count));
  }
  return weights;
}

class KalmanSolver final : public Solver {
 public:
  explicit KalmanSolver(const Process& process)
      : process_(process), series_(std::make_shared<const Series>(process)) {}

  Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                      const Request& request) override {
    const auto system =
        std::make_shared<const System>(series_, theta, sorted(measurements), request.jitter);
    Evaluation result;
    if (system->states > most_states) return result;
    // A climb may sharpen a cycle far beyond what was quoted.
    if (flops_a_row(system->states) > dense_slowness * std::pow(series_->size(), 2) &&
        series_->size() >= fewest_quoted_rows) {
      if (!dense_) dense_ = dense_solver.make(process_, {});
      return dense_->evaluate(theta, measurements, request);
    }
    parallel_region([&] {
      const bool value_only = request.wanted.empty() && !request.cavities;
      const std::optional<Filtered> at = Filtered::of(system, !value_only);
      if (!at) return;
      result = {.ok = true,
                .value = at->log_likelihood,
                .misfit = at->mean.residual.squaredNorm(),
                .mean_information = at->mean.information()};
      if (value_only) return;
      const Matrix weights = residual_weights(at->mean, request.cavities);
      LikelihoodSlopes slopes = differentiate(at->filter.combined(weights), request.wanted);
      result.gradient = std::move(slopes.gradient);
      if (request.curvature && !request.wanted.empty()) {
        result.curvature = average_information(*at, request.wanted, slopes.solved.col(0));
      }
      if (!request.cavities) return;
      const Moments found =
          cavities_of(system->measurements, slopes.precisions, slopes.solved.col(0),
                      slopes.solved.rightCols(weights.cols() - 1));
      result.cavities.mean = series_->unsorted(found.mean);
      result.cavities.variance = series_->unsorted(found.variance);
    });
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                               const Measurements& measurements,
                                               double jitter) override {
    const auto system =
        std::make_shared<const System>(series_, theta, sorted(measurements), jitter);
    if (system->states > most_states) {
      throw LimitError("the state_space solver " + too_many_states());
    }
    std::optional<Filtered> at = Filtered::of(system);
    return at ? make_posterior(std::move(*at)) : nullptr;
  }

 private:
  Measurements sorted(Measurements measurements) {
    if (series_->order.empty()) return measurements;
    auto earlier = std::exchange(sorted_, {});
    const auto sort = [&](SharedVector& vector) {
      if (!vector) return;
      SharedVector& known = earlier[vector];
      if (!known) known = std::make_shared<const Vector>(take_rows(*vector, series_->order));
      vector = sorted_[vector] = known;
    };
    sort(measurements.values);
    sort(measurements.variance.own);
    for (PerRow& slope : measurements.slopes) sort(slope.own);
    return measurements;
  }

  Process process_;
  std::unique_ptr<Solver> dense_;
  std::shared_ptr<const Series> series_;
  std::map<SharedVector, SharedVector> sorted_;  ///< The last call's vectors, for the next.
};

Quote quote(const Process& process, const SolverNeeds& /*needs*/) {
  const ProductSum products = multiply_out(process);
  if (!products.obstacle.empty()) return {products.obstacle};
  // Learning may sharpen a periodic term, which then needs more harmonics.
  Vector theta = process.program->given_values();
  for (const Leaf& leaf : process.program->leaves) {
    if (!leaf.family->is_periodic || leaf.axes.front().length < 0) continue;
    const Index length = leaf.axes.front().length;
    if (!process.program->parameters[length].fixed) theta[length] = std::min(theta[length], 0.35);
  }
  Index states = 0;
  for (const Product& product : products.terms) {
    const Block block(product, theta, 0, 0);
    if (block.anchor && *block.anchor > products.times(process.rows->x).minCoeff()) {
      return {"takes no wiener or trend term whose center is after the first row"};
    }
    states += block.states();
  }
  if (states > most_states) return {too_many_states()};

  const auto n = static_cast<double>(process.rows->size());
  const auto size = static_cast<double>(states + 4);
  const auto segment = static_cast<double>(segment_length_for(process.rows->size(), states));
  const auto parameters = static_cast<double>(theta.size() + process.rows->basis.cols());
  return {.flops = std::pow(fewest_quoted_rows, 3) + n * flops_a_row(states),
          .bytes = 16 * size * size * (n / segment + 2 * segment) +
                   8 * n * (12 + size + 3 * parameters)};
}

}  // namespace
}  // namespace state_space

constinit const SolverKind state_space_solver = {
    .name = "state_space",
    .abilities = {.exact = true, .alpha = true, .sensitivity = true, .solve = true},
    .quote = state_space::quote,
    .prediction_flops = [](double /*rows*/, const Effort&) { return 1e5; },
    .make = make_solver<state_space::KalmanSolver>};

}  // namespace kriga
