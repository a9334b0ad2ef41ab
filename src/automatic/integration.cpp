#include "automatic/integration.hpp"

#include <algorithm>
#include <cmath>

#include "automatic/policy.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// A Latin hypercube of standard normal vectors, one a column, each beside its opposite.
Matrix stratified_normals(Index size, Index count) {
  Matrix draws(size, count);
  for (Index j = 0; j < size; ++j) {
    Random random(0, j);
    for (Index k = 0; const Index stratum : random.permutation(count / 2)) {
      const double share = (static_cast<double>(stratum) + 0.5) / static_cast<double>(count);
      draws(j, k) = random.sign() * normal_quantile(share);
      draws(j, count / 2 + k) = -draws(j, k);
      ++k;
    }
  }
  return draws;
}

/// Of the rows that count, less the mean's coefficients.
double degrees_of_freedom(const Dataset& data) {
  return static_cast<double>(data.size() - (data.weight.array() == 0).count() - data.basis.cols());
}

}  // namespace

bool is_integrable(const Learner& learner, const Trial& trial) {
  const Dataset& data = learner.data();
  const SpaceSettings& settings = learner.settings().space;
  for (Index i = 0; i < data.size(); ++i) {
    if (data.error_variance[i] > 0 && data.weight_of(i) > 0) return false;
  }
  return trial.space->is_structural() && data.size() <= policy::most_rows_to_integrate &&
         data.readings.empty() && !settings.noise && settings.bounds.empty() &&
         degrees_of_freedom(data) > 2 && learner.plan_for(trial.program()).exact();
}

std::vector<Index> resampled_counts(const Vector& weights, Index picks) {
  const double spacing = weights.sum() / static_cast<double>(picks);
  std::vector<Index> counts;
  double passed = 0;
  Index taken = 0;
  for (const double weight : weights) {
    passed += weight;
    counts.push_back(std::lround(passed / spacing) - taken);
    taken += counts.back();
  }
  return counts;
}

std::vector<Hyperparameters> integrate(const Learner& learner, const Trial& trial, Index count,
                                       double weight) {
  report_progress("integrating over the hyperparameters");
  constexpr double temper = policy::tempering;
  const ParameterSpace& space = *trial.space;
  const Evaluation prior = space.prior_at(trial.ascent.z);
  Trial tempered = trial;
  tempered.ascent.at.curvature =
      temper * trial.ascent.at.curvature + (1 - temper) * prior.curvature;
  const Matrix root = covariance_root(tempered);
  const Vector center =
      trial.ascent.z + (1 - temper) * product(root, product(root, prior.gradient));

  // No draw moves along the common size, which is set for each afterwards.
  Matrix normals = stratified_normals(space.size(), policy::integration_draws);
  const Vector along = least_squares(root, space.sizes()).normalized();
  normals -= product(along, inner_product(along, normals));
  Matrix draws = product(root, normals).colwise() + center;

  const double freedom = degrees_of_freedom(learner.data());
  Vector log_weights = Vector::Constant(draws.cols(), -HUGE_VAL);
  parallel_blocks(draws.cols(), 8, [&](Index first, Index some) {
    Criterion criterion = learner.criterion(trial);
    for (Index k = first; k < first + some; ++k) {
      const Vector z = draws.col(k).cwiseMax(space.lower()).cwiseMin(space.upper());
      const Evaluation at = criterion(z, false);
      if (!at.ok || !(at.misfit > 0)) continue;
      const double belief = space.prior_at(z).value;
      const double evidence =
          at.value - belief + (at.misfit - freedom * std::log(at.misfit) - at.mean_information) / 2;
      log_weights[k] = temper * evidence + belief + normals.col(k).squaredNorm() / 2;
      // The variance of Student's distribution.
      draws.col(k) = z + space.sizes() * (std::log(at.misfit / (freedom - 2)) / 2);
    }
  });
  if (!std::isfinite(log_weights.maxCoeff())) return {};

  std::vector<Hyperparameters> members;
  const Vector weights = (log_weights.array() - log_weights.maxCoeff()).exp();
  for (Index k = 0; const Index picks : resampled_counts(weights, count)) {
    if (picks > 0) {
      members.push_back({.program = trial.program(),
                         .theta = space.to_theta(draws.col(k)),
                         .weight = weight * static_cast<double>(picks) / static_cast<double>(count),
                         .inflation = policy::forecast_inflation});
    }
    ++k;
  }
  return members;
}

}  // namespace kriga
