#include "solver/weight_space/weight_space.hpp"

#include <fmt/format.h>

#include <cmath>

#include "solver/weight_space/regression.hpp"

namespace kriga {
namespace {

/// What the derivatives by the noise need, with w_i = noise²/N_i and α = N⁻¹e.
struct NoiseSums {
  double slope = 0;    ///< ∂ log p/∂ log noise
  double squares = 0;  ///< Σ w_i² N_i α_i²
  Vector moments;      ///< Σ w_i α_i Ψ_i
};

NoiseSums sum_for_noise(const Regression& at, const Matrix& inverse) {
  const Design& design = *at.design;
  const Index features = at.features();
  const Vector weights = at.solution.head(features);
  if (design.even()) {  // Then Ψᵀα = v, and the leverages add up to D − tr A⁻¹.
    const double share = at.noise * at.noise / at.noise_variance(0, 1)[0];
    const double squares = at.misfit - weights.squaredNorm();
    const double freedom = static_cast<double>(design.data().size() - features) + inverse.trace();
    return {share * (squares - freedom), share * share * squares, share * weights};
  }
  const Vector sums = design.sum_over_blocks([&](Index first, Index count) {
    const Matrix rows = at.at(design.data(), first, count);
    const Eigen::ArrayXd variance = at.noise_variance(first, count);
    const Eigen::ArrayXd share = at.noise * at.noise / variance;
    const Eigen::ArrayXd alpha =
        (design.data().y.segment(first, count) - product(rows, at.solution)).array() / variance;
    Matrix whitened = rows.leftCols(features);
    trsm(Side::right, at.factor.topLeftCorner(features, features), Op::transposed, whitened);
    const Eigen::ArrayXd leverage = whitened.rowwise().squaredNorm().array() / variance;
    Matrix part(features + 2, 1);
    part(0) = (share * (alpha.square() * variance - 1 + leverage)).sum();
    part(1) = ((share * alpha).square() * variance).sum();
    part.bottomRows(features) = inner_product(rows.leftCols(features), Vector(share * alpha));
    return part;
  });
  return {sums[0], sums[1], sums.tail(features)};
}

class WeightSpaceSolver final : public Solver {
 public:
  explicit WeightSpaceSolver(const Problem& problem)
      : design_(std::make_shared<const Design>(problem)) {}

  Evaluation evaluate(const Vector& theta, const Request& request) override {
    const std::optional<Regression> at = regress(theta);
    if (!at) return {};
    Evaluation result{.ok = true, .value = at->log_likelihood};
    if (request.wanted.empty()) return result;

    const Index features = at->features();
    const Index last = theta.size() - 1;
    const Vector weights = at->solution.head(features);
    const Matrix inverse = inverse_from_factor(at->factor.topLeftCorner(features, features));
    Matrix exponents = design_->features().exponents(theta.size());
    for (Index p = 0; p < last; ++p) exponents.col(p) *= request.wanted[p] ? 1 : 0;
    const Vector by_log_sd = weights.array().square() + inverse.diagonal().array() - 1;
    result.gradient = inner_product(exponents, by_log_sd);

    // (∂C/∂ log θ_p) α = 2Ψ a_p, and ΨᵀC⁻¹Ψ = I − A⁻¹.
    Matrix moves = exponents;
    for (Index p = 0; p < last; ++p) moves.col(p).array() *= weights.array();
    const Matrix damped = product(inverse, moves);
    result.curvature = 2 * inner_product(moves, Matrix(moves - damped));
    if (request.wanted.back()) {
      const NoiseSums noise = sum_for_noise(*at, inverse);
      result.gradient[last] = noise.slope;
      result.curvature.row(last) = 2 * inner_product(noise.moments, damped);
      result.curvature(last, last) =
          2 * (noise.squares - noise.moments.dot(Vector(product(inverse, noise.moments))));
    }
    symmetrize(result.curvature);
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta, double /*jitter*/) override {
    std::optional<Regression> at = regress(theta);
    return at ? make_weight_space_posterior(std::move(*at), theta) : nullptr;
  }

 private:
  std::optional<Regression> regress(const Vector& theta) {
    const double noise = noise_of(theta);
    if (reduced_.size() == 0 || (!design_->even() && noise != reduced_noise_)) {
      reduced_noise_ = noise;
      reduced_ = design_->reduce(noise);
    }
    const double error_variance = design_->data().error_variance[0];
    const double rescaling = std::sqrt((reduced_noise_ * reduced_noise_ + error_variance) /
                                       (noise * noise + error_variance));
    return Regression::of(design_, theta, reduced_ * rescaling);
  }

  std::shared_ptr<const Design> design_;
  Matrix reduced_;
  double reduced_noise_ = 0;
};

Quote quote_weight_space(const Problem& problem, const SolverNeeds& needs) {
  const double features = count_features(*problem.program);
  if (std::isinf(features)) return {"takes only linear, polynomial, bias and features terms"};
  if (features > most_features) return {fmt::format("takes at most {} features", most_features)};
  if (needs.noise_free) return {"needs noise above 0"};
  const auto n = static_cast<double>(problem.data->size());
  return {.flops = features * features * (2 * n + 3 * features),
          .bytes = 200 * features * features};
}

}  // namespace

constinit const SolverKind weight_space_solver = {
    .name = "weight_space",
    .abilities = {.exact = true, .alpha = true, .feature_weights = true},
    .quote = quote_weight_space,
    .prediction_flops = [](double /*rows*/, const Effort&) { return 1e5; },
    .make = make_solver<WeightSpaceSolver>};

}  // namespace kriga
