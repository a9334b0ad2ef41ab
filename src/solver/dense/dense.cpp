#include "solver/dense/dense.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "kriga/error.hpp"
#include "numeric/threads.hpp"
#include "solver/cavities.hpp"
#include "solver/dense/derivatives.hpp"
#include "solver/dense/held_out.hpp"
#include "solver/dense/posterior.hpp"
#include "solver/dense/rounding.hpp"
#include "solver/dense/single_factor.hpp"

namespace kriga {
namespace {

/// Each row takes its slopes with it. Empty where the others do not determine the mean.
Moments cavities_without_slopes(const Factorization& at, const Vector& alpha) {
  try {
    Moments cavities = dense_held_out(at, single_folds(at.rows()), alpha);
    cavities.variance =
        (cavities.variance.array() - at.measurements.variance.segment(0, at.rows())).max(0);
    return cavities;
  } catch (const DataError&) {
    return {};
  }
}

Evaluation evaluate_factorized(Factorization& at, const Request& request) {
  Evaluation result{.ok = true, .value = at.log_likelihood()};
  const bool with_gradient = !request.wanted.empty();
  const bool inverts = with_gradient || request.held_out != nullptr;
  if (!inverts && !request.cavities) return result;

  const Matrix alpha = at.unwhiten(at.mean.residual);
  const bool needs_mean = request.curvature || request.held_out != nullptr || request.cavities;
  const Matrix mean_part = needs_mean ? at.unwhiten(at.mean.directions) : Matrix();
  DenseFactor& inverse = *at.lower;
  const bool has_slopes = at.slopes.size() > 0;
  if (request.cavities && has_slopes) result.cavities = cavities_without_slopes(at, alpha);
  if (inverts) inverse.invert();
  if (request.cavities && !has_slopes) {
    const Vector precisions = inverts ? inverse.diagonal() : inverse_diagonal(*at.lower);
    result.cavities = cavities_of(at.measurements, precisions, alpha, mean_part);
  }
  if (!inverts) return result;

  DerivativeWeights weights{.alpha = &alpha};
  std::optional<HeldOutDensity> density;
  if (request.held_out != nullptr) {
    Matrix precision = inverse.block(0, 0, at.size(), at.size());
    syrk(-1, mean_part, Op::plain, 1, precision);
    symmetrize(precision);
    density = held_out_density(precision, with_slopes(at, *request.held_out), alpha, with_gradient);
    if (!density) return {};
    result.value = density->value;
    weights = {.whole = &density->weights};
  }
  if (!with_gradient) return result;

  CovarianceDerivatives derivatives = differentiate_covariance(
      at, request.wanted, weights, request.curvature ? Vector(alpha) : Vector());
  result.gradient = std::move(derivatives.pulled_back);
  if (request.curvature && request.is_wide) {
    result.thin_curvature = thin_information(inverse, mean_part, derivatives.applied);
  } else if (request.curvature) {
    result.curvature = average_information(inverse, mean_part, derivatives.applied);
  }
  return result;
}

class DenseSolver final : public Solver {
 public:
  DenseSolver(Process process, bool may_round)
      : process_(std::move(process)),
        may_round_(may_round && !process_.rows->slopes && process_.rows->size() > exact_rows),
        single_(may_round_) {}

  Evaluation evaluate(const Vector& theta, const Measurements& measurements,
                      const Request& request) override {
    Evaluation result;
    const auto work = [&] {
      result = attempt(theta, measurements, request);
      if (result.ok || !storage_->is_single()) return;
      single_ = false;
      result = attempt(theta, measurements, request);
    };
    // One tile has no parallel loops, and is not worth a team of threads.
    process_.rows->measurement_count() <= 128 ? work() : parallel_region(work);
    return result;
  }

  std::shared_ptr<const Conditioned> condition(const Vector& theta,
                                               const Measurements& measurements,
                                               double jitter) override {
    if (storage_ && storage_->is_single()) storage_ = nullptr;
    std::optional<Factorization> at =
        Factorization::of(process_, theta, measurements, jitter, std::move(storage_));
    return at ? make_dense_posterior(std::move(*at)) : nullptr;
  }

 private:
  /// So few rows gain nothing from floats.
  static constexpr Index exact_rows = 256;

  /// In the precision that suited the last θ. It fails if that is too low for this one.
  Evaluation attempt(const Vector& theta, const Measurements& measurements,
                     const Request& request) {
    if (!storage_ || (storage_->device().empty() && storage_->is_single() != single_)) {
      storage_ = nullptr;
      storage_ = make_factor(process_.rows->measurement_count(), true, single_);
    }
    std::optional<Factorization> at =
        Factorization::of(process_, theta, measurements, request.jitter, storage_);
    if (!at) return {};
    const Rounding rounding(*at, head_rows(at->rows()));
    if (storage_->is_single() && !rounding.likelihood_suits_single()) return {};
    Evaluation result = evaluate_factorized(*at, request);
    single_ = may_round_ && rounding.likelihood_suits_single() &&
              cavities_suit_single(result.cavities, measurements);
    if (storage_->is_single() && !single_) return {};
    result.rounding = rounding.of_likelihood(storage_->is_single());
    result.misfit = at->mean.residual.squaredNorm();
    result.mean_information = at->mean.information();
    return result;
  }

  Process process_;
  bool may_round_;
  bool single_;
  std::shared_ptr<DenseFactor> storage_;  ///< Kept between evaluations, to spare their page faults.
};

}  // namespace

double dense_bytes(Index rows, const SolverNeeds& needs) {
  return (needs.held_out_objective ? 28 : 5) * std::pow(rows, 2);
}

constinit const SolverKind dense_solver = {
    .name = "dense",
    .abilities = {.exact = true,
                  .held_out_objective = true,
                  .alpha = true,
                  .sensitivity = true,
                  .forward = true,
                  .solve = true,
                  .observed_slopes = true},
    .quote = [](const Process& process, const SolverNeeds& needs) -> Quote {
      const Index n = process.rows->measurement_count();
      // No approximation takes over from here, and two cores would need over ten minutes.
      if (const Index most = needs.learning ? 6000 : 30'000; process.rows->slopes && n > most) {
        return {fmt::format("{} at most {} values and slopes together, and there are {}",
                            needs.learning ? "learns from" : "takes", most, n)};
      }
      return {.flops = std::pow(n, 3), .bytes = dense_bytes(n, needs)};
    },
    .prediction_flops = [](double rows, const Effort&) { return rows * (rows + 300); },
    .make = [](const Process& process, const SolverPlan& plan) -> std::unique_ptr<Solver> {
      return std::make_unique<DenseSolver>(process, plan.may_round);
    }};

}  // namespace kriga
