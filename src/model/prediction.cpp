#include "model/prediction.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "kriga/error.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// How many sds a value lies above the location. Noise-free predictions have none to divide by.
double z_score(const Prediction& p, Index i, double value) {
  if (p.logarithmic && value <= 0) return -std::numeric_limits<double>::infinity();
  const double gap = (p.logarithmic ? std::log(value) : value) - p.location[i];
  return gap == 0 ? 0 : gap / p.scale[i];
}

/// In closed form: Gneiting and Raftery (2007) for the normal, Baran and Lerch (2015) for its
/// exponential.
double ranked_probability_score(const Prediction& p, Index i, double value) {
  const double z = z_score(p, i, value);
  const double scale = p.scale[i];
  if (scale == 0) return std::abs(value - p.median[i]);
  if (p.logarithmic) {
    return value * (2 * normal_cdf(z) - 1) -
           2 * p.mean[i] * (normal_cdf(z - scale) - normal_cdf(-scale / std::numbers::sqrt2));
  }
  return scale * (z * (2 * normal_cdf(z) - 1) + 2 * normal_density(z) - std::numbers::inv_sqrtpi);
}

}  // namespace

double lognormal_mean(double location, double variance) {
  return std::exp(location + variance / 2);
}

double lognormal_sd(double location, double variance) {
  return std::exp(location + variance) * std::sqrt(-std::expm1(-variance));
}

Prediction to_prediction(const Latent& latent, bool logarithmic, double level) {
  if (!(level > 0 && level < 1)) {
    throw UsageError(
        fmt::format("the level must lie between 0 and 1, as 0.95 does, and is {}", level));
  }
  const double z = -normal_quantile((1 - level) / 2);
  Prediction p;
  p.logarithmic = logarithmic;
  p.mean = p.median = p.location = latent.mean;
  p.sd_y = p.scale = latent.observation_variance.cwiseSqrt();
  p.sd_f = latent.function_variance.cwiseSqrt();
  p.lower = p.location - z * p.scale;
  p.upper = p.location + z * p.scale;
  p.outside.setZero(p.mean.size());
  for (Index i = 0; logarithmic && i < p.mean.size(); ++i) {
    p.mean[i] = lognormal_mean(p.location[i], latent.observation_variance[i]);
    p.sd_f[i] = lognormal_sd(p.location[i], latent.function_variance[i]);
    p.sd_y[i] = lognormal_sd(p.location[i], latent.observation_variance[i]);
    for (Vector* values : {&p.median, &p.lower, &p.upper}) (*values)[i] = std::exp((*values)[i]);
  }
  return p;
}

Vector negative_log_densities(const Prediction& prediction, const Vector& observed) {
  Vector result(observed.size());
  for (Index i = 0; i < result.size(); ++i) {
    const double z = z_score(prediction, i, observed[i]);
    const double stretch = prediction.logarithmic ? observed[i] : 1;
    const double width =
        std::max(prediction.scale[i] * stretch, std::numeric_limits<double>::min());
    result[i] = (z * z + log_two_pi) / 2 + std::log(width);
  }
  return result;
}

Vector ranked_probability_scores(const Prediction& prediction, const Vector& observed) {
  return Vector::NullaryExpr(observed.size(), [&](Index i) {
    return ranked_probability_score(prediction, i, observed[i]);
  });
}

Vector Prediction::above(double value) const {
  if (std::isnan(value)) throw UsageError("the value to exceed is NaN");
  Vector probabilities(mean.size());
  for (Index i = 0; i < mean.size(); ++i) probabilities[i] = normal_cdf(-z_score(*this, i, value));
  return probabilities;
}

Scores Prediction::score(const Vector& observed) const {
  if (observed.size() != mean.size() || mean.size() == 0) {
    throw DataError(fmt::format("cannot score {} predictions against {} observed values",
                                mean.size(), observed.size()));
  }
  Scores scores{.rows = mean.size()};
  const auto count = static_cast<double>(mean.size());
  for (Index i = 0; i < mean.size(); ++i) {
    if (!std::isfinite(observed[i])) {
      throw DataError(fmt::format("row {} of the observed values is NaN or infinite", i));
    }
    scores.crps += ranked_probability_score(*this, i, observed[i]);
    scores.coverage += observed[i] >= lower[i] && observed[i] <= upper[i] ? 1 : 0;
  }
  scores.crps /= count;
  scores.coverage /= count;
  scores.rmse = std::sqrt((observed - mean).squaredNorm() / count);
  scores.mae = (observed - mean).cwiseAbs().mean();
  scores.nll = negative_log_densities(*this, observed).mean();
  return scores;
}

Matrix Weights::sample(Index n, std::uint64_t seed) const {
  if (n < 1) throw UsageError("the number of samples must be at least 1");
  // Weights differ in their units, so it is their correlation that is factorised.
  const Vector sds = covariance.diagonal().cwiseSqrt().cwiseMax(1e-150);
  const Matrix correlation =
      (covariance.array().colwise() / sds.array()).rowwise() / sds.transpose().array();
  const Matrix root = semidefinite_root(correlation, 1e-15);
  Matrix draws = product(root, Random(seed).normals(root.cols(), n));
  for (Index k = 0; k < n; ++k) draws.col(k) = mean + sds.cwiseProduct(draws.col(k));
  return draws.transpose();
}

}  // namespace kriga
