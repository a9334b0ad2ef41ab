#include "solver/weight_space/weight_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numeric/threads.hpp"
#include "solver/cavities.hpp"
#include "solver/weight_space/regression.hpp"

namespace kriga {
namespace {

/// What the derivatives along the measurements' slopes need, with α = N⁻¹e and for each slope a
/// column w_i = ½ ∂ log N_i.
struct SlopeSums {
  Vector gradient;
  Matrix squares;  ///< Σ N_i α_i² w_i w_iᵀ
  Matrix moments;  ///< Σ α_i Ψ_i w_iᵀ
};

SlopeSums sum_for_slopes(const Regression& at, const Matrix& inverse, const Wanted& wanted) {
  const Design& design = *at.design;
  const PerRow& variance = at.measurements.variance;
  const std::vector<PerRow>& slopes = at.measurements.slopes;
  const Index features = at.features();
  const Index size = std::ssize(slopes);
  const auto shares = [&](Index first, Index count) {
    Matrix w = Matrix::Zero(count, size);
    for (Index k = 0; k < size; ++k) {
      if (wanted[k])
        w.col(k) = slopes[k].segment(first, count) / (2 * variance.segment(first, count));
    }
    return w;
  };
  if (!variance.own &&
      std::ranges::none_of(slopes, [](const PerRow& s) { return s.own != nullptr; })) {
    // Then Ψᵀα = v, and the leverages add up to D − tr A⁻¹.
    const Vector weights = at.solution.head(features);
    const Vector w = shares(0, 1).transpose();
    const double squares = at.misfit - weights.squaredNorm();
    const double freedom = static_cast<double>(design.data().size() - features) + inverse.trace();
    return {(squares - freedom) * w, squares * outer_product(w, w), outer_product(weights, w)};
  }
  const Matrix sums = design.sum_over_blocks([&](Index first, Index count) {
    const Matrix rows = at.at(design.data(), first, count);
    const Eigen::ArrayXd n = at.measurements.variance.segment(first, count);
    const Eigen::ArrayXd alpha =
        (at.measurements.values->segment(first, count) - product(rows, at.solution)).array() / n;
    Matrix whitened = rows.leftCols(features);
    trsm(Side::right, at.factor.topLeftCorner(features, features), Op::transposed, whitened);
    const Matrix w = shares(first, count);
    Matrix terms(count, 1 + size + features);
    terms.col(0) = alpha.square() * n - 1 + whitened.rowwise().squaredNorm().array() / n;
    terms.middleCols(1, size) = w.array().colwise() * (alpha.square() * n);
    terms.rightCols(features) = rows.leftCols(features).array().colwise() * alpha;
    return inner_product(terms, w);
  });
  return {sums.row(0).transpose(), sums.middleRows(1, size), sums.bottomRows(features)};
}

/// Leaving out a row of leverage ρ divides its residual, and the variance of f there, by 1 − ρ.
/// Unlike 1/P_ii − v_i, that keeps its digits where millions of rows leave f almost no variance.
Moments cavities_by_leverage(const Regression& at) {
  const Rows& data = at.design->data();
  Moments result(data.size());
  parallel_blocks(data.size(), Design::block_size, [&](Index first, Index count) {
    Matrix rows = at.at(data, first, count);
    const Vector means = product(rows, at.solution);
    trsm(Side::right, at.factor, Op::transposed, rows);
    const Vector variances = rows.rowwise().squaredNorm();
    for (Index k = 0, i = first; k < count; ++k, ++i) {
      const double leverage = variances[k] / at.measurements.variance[i];
      const double kept = std::max(1 - leverage, least_kept_share);
      const double residual = kept > least_kept_share ? (*at.measurements.values)[i] - means[k] : 0;
      result.mean[i] = means[k] - residual * leverage / kept;
      result.variance[i] = variances[k] / kept;
    }
  });
  return result;
}

class WeightSpaceSolver final : public Solver {
 public:
  explicit WeightSpaceSolver(const Process& process)
      : design_(std::make_shared<const Design>(process)) {}

  Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                      const Request& request) override {
    const std::optional<Regression> at = regress(theta, measurements);
    if (!at) return {};
    Evaluation result{.ok = true, .value = at->log_likelihood};
    if (request.cavities) result.cavities = cavities_by_leverage(*at);
    if (request.wanted.empty()) return result;

    const Index features = at->features();
    const Index last = theta.size();
    const Index slopes = std::ssize(measurements.slopes);
    const Vector weights = at->solution.head(features);
    const Matrix inverse = inverse_from_factor(at->factor.topLeftCorner(features, features));
    Matrix exponents = design_->features().exponents(last + slopes);
    for (Index p = 0; p < last; ++p) exponents.col(p) *= request.wanted[p] ? 1 : 0;
    const Vector by_log_sd = weights.array().square() + inverse.diagonal().array() - 1;
    result.gradient = inner_product(exponents, by_log_sd);

    // (∂C/∂ log θ_p) α = 2Ψ a_p, and ΨᵀC⁻¹Ψ = I − A⁻¹.
    Matrix moves = exponents;
    for (Index p = 0; p < last; ++p) moves.col(p).array() *= weights.array();
    const Matrix damped = product(inverse, moves);
    result.curvature = 2 * inner_product(moves, Matrix(moves - damped));
    const Wanted wanted(request.wanted.begin() + last, request.wanted.end());
    if (std::ranges::count(wanted, true) > 0) {
      const auto [gradient, squares, moments] = sum_for_slopes(*at, inverse, wanted);
      result.gradient.tail(slopes) = gradient;
      result.curvature.bottomRows(slopes) = 2 * inner_product(moments, damped);
      result.curvature.bottomRightCorner(slopes, slopes) =
          2 * (squares - inner_product(moments, product(inverse, moments)));
    }
    symmetrize(result.curvature);
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                               const Measurements& measurements,
                                               double /*jitter*/) override {
    std::optional<Regression> at = regress(theta, measurements);
    return at ? make_weight_space_posterior(std::move(*at)) : nullptr;
  }

 private:
  std::optional<Regression> regress(const Vector& theta, const Measurements& measurements) {
    const PerRow& variance = measurements.variance;
    const PerRow& before = reduced_of_.variance;
    if (measurements.values != reduced_of_.values || variance.own != before.own ||
        (variance.own && variance.common != before.common)) {
      reduced_ = design_->reduce(measurements);
      reduced_of_ = measurements;
    }
    return Regression::of(design_, theta, measurements,
                          reduced_ * std::sqrt(before[0] / variance[0]));
  }

  std::shared_ptr<const Design> design_;
  Matrix reduced_;
  Measurements reduced_of_;
};

Quote quote_weight_space(const Process& process, const SolverNeeds& needs) {
  const double features = count_features(*process.program);
  if (std::isinf(features)) return {"takes only linear, polynomial, bias and features terms"};
  if (features > most_features) return {fmt::format("takes at most {} features", most_features)};
  if (needs.noise_free) return {"needs noise above 0"};
  const auto n = static_cast<double>(process.rows->size());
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
