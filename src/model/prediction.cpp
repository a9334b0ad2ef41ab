#include "model/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kriga/error.hpp"
#include "likelihood/scale.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// A new observation at one point.
class Mixture {
 public:
  Mixture(const Prediction& p, Index point) : p_(p), i_(point), scale_(scale_of(p.transform)) {}

  /// The value, on the modelled scale, that has the probability Φ(score) below it. Halley's method
  /// on the nearer tail, from the normal with the same moments, and between the parts' own values.
  double quantile(double score) const {
    const auto own = p_.locations.row(i_) + score * p_.scales.row(i_);
    double low = own.minCoeff();
    double high = own.maxCoeff();
    if (!(low < high)) return low;
    const double side = score > 0 ? -1 : 1;
    const double wanted = normal_cdf(side * score);
    double z = std::clamp(p_.location[i_] + score * p_.scale[i_], low, high);
    for (int step = 0; step < 200; ++step) {
      const double excess = side * (tail(z, side) - wanted);
      (excess > 0 ? high : low) = z;
      const auto [density, slope] = density_and_slope(z);
      const double next = z - excess / (density - excess * slope / (2 * density));
      const bool inside = next >= low && next <= high;
      if (inside && std::abs(excess) < 2e-3 * wanted) return next;  // The error is cubed.
      const double last = std::exchange(z, inside && step < 20 ? next : low / 2 + high / 2);
      if (z == last) break;
    }
    return z;
  }

  double above(double y) const { return tail(scale_.forward(y), -1); }

  double negative_log_density(double y) const {
    const double z = scale_.forward(y);
    if (std::isinf(z)) return std::numeric_limits<double>::infinity();
    Eigen::ArrayXd logs(size());
    for (Index k = 0; k < size(); ++k) {
      const double width = std::max(p_.scales(i_, k), std::numeric_limits<double>::min());
      logs[k] = std::log(p_.weights[k]) - std::log(width) - std::pow(score_of(z, k), 2) / 2;
    }
    const double top = logs.maxCoeff();
    if (std::isinf(top)) return -top;
    return log_two_pi / 2 + std::log(scale_.stretch(y)) - top - std::log((logs - top).exp().sum());
  }

  /// E|Y − y| − E|Y − Y'|/2 (Gneiting and Raftery 2007).
  double ranked_probability_score(double y) const {
    const Normal observed{scale_.forward(y), 0};
    double score = std::isinf(observed.mean) ? scale_.inverse(observed.mean) - y : 0;
    for (Index k = 0; k < size(); ++k) {
      double between = p_.weights[k] * scale_.mean_distance(part(k), part(k)) / 2;
      for (Index j = 0; j < k; ++j)
        between += p_.weights[j] * scale_.mean_distance(part(j), part(k));
      score += p_.weights[k] * (scale_.mean_distance(part(k), observed) - between);
    }
    return score;
  }

 private:
  Index size() const { return p_.weights.size(); }
  Normal part(Index k) const { return {p_.locations(i_, k), std::pow(p_.scales(i_, k), 2)}; }
  /// A noise-free part has no sd to divide by.
  double score_of(double z, Index k) const {
    return z == p_.locations(i_, k) ? 0 : (z - p_.locations(i_, k)) / p_.scales(i_, k);
  }
  /// The probability below z, or for a `side` of −1 above it.
  double tail(double z, double side) const {
    double sum = 0;
    for (Index k = 0; k < size(); ++k) sum += p_.weights[k] * normal_cdf(side * score_of(z, k));
    return sum;
  }
  std::pair<double, double> density_and_slope(double z) const {
    double density = 0;
    double slope = 0;
    for (Index k = 0; k < size(); ++k) {
      if (!(p_.scales(i_, k) > 0)) continue;
      const double precision = 1 / p_.scales(i_, k);
      const double score = (z - p_.locations(i_, k)) * precision;
      const double own = p_.weights[k] * normal_density(score) * precision;
      density += own;
      slope -= own * score * precision;
    }
    return {density, slope};
  }

  const Prediction& p_;
  Index i_;
  const Scale& scale_;
};

}  // namespace

// About the first part, so that parts that agree give their value exactly.
Vector mixed_mean(const Vector& weights, const Matrix& means) {
  Vector shift = Vector::Zero(means.rows());
  for (Index k = 1; k < weights.size(); ++k) shift += weights[k] * (means.col(k) - means.col(0));
  return means.col(0) + shift;
}

Vector mixed_variance(const Vector& weights, const Matrix& means, const Matrix& variances) {
  const Vector mean = mixed_mean(weights, means);
  Vector variance = Vector::Zero(means.rows());
  for (Index k = 0; k < weights.size(); ++k) {
    variance += weights[k] * (variances.col(k) + (means.col(k) - mean).cwiseAbs2());
  }
  return variance;
}

Prediction to_prediction(Latent latent, Transform transform, double level) {
  if (!(level > 0 && level < 1)) {
    throw UsageError(
        fmt::format("the level must lie between 0 and 1, as 0.95 does, and is {}", level));
  }
  const Scale& scale = scale_of(transform);
  const Index count = latent.mean.rows();
  Prediction p;
  p.transform = transform;
  p.logarithmic = transform == Transform::log;
  p.location = mixed_mean(latent.weights, latent.mean);
  const Vector of_f = mixed_variance(latent.weights, latent.mean, latent.function_variance);
  const Vector of_y = mixed_variance(latent.weights, latent.mean, latent.observation_variance);
  p.scale = of_y.cwiseSqrt();
  p.weights = std::move(latent.weights);
  p.locations = std::move(latent.mean);
  p.scales = std::move(latent.observation_variance);
  p.scales = p.scales.cwiseSqrt();
  p.outside.setZero(count);
  p.mean = p.sd_f = p.sd_y = p.lower = p.median = p.upper = Vector(count);
  const double reach = -normal_quantile((1 - level) / 2);
  parallel_blocks(count, 1024, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      // Moments go back through the one normal that matches the mixture. Each part's own would be
      // ruled by the far tail of the widest, of which the data say nothing.
      p.mean[i] = scale.mean({p.location[i], of_y[i]});
      p.sd_y[i] = scale.sd({p.location[i], of_y[i]});
      p.sd_f[i] = scale.sd({p.location[i], of_f[i]});
      const Mixture law(p, i);
      p.lower[i] = scale.inverse(law.quantile(-reach));
      p.median[i] = scale.inverse(law.quantile(0));
      p.upper[i] = scale.inverse(law.quantile(reach));
    }
  });
  return p;
}

Vector ranked_probability_scores(const Prediction& prediction, const Vector& observed) {
  return Vector::NullaryExpr(observed.size(), [&](Index i) {
    return Mixture(prediction, i).ranked_probability_score(observed[i]);
  });
}

Vector Prediction::above(double value) const {
  if (std::isnan(value)) throw UsageError("the value to exceed is NaN");
  return Vector::NullaryExpr(mean.size(), [&](Index i) { return Mixture(*this, i).above(value); });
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
    scores.crps += Mixture(*this, i).ranked_probability_score(observed[i]);
    scores.nll += Mixture(*this, i).negative_log_density(observed[i]) / count;
    scores.coverage += observed[i] >= lower[i] && observed[i] <= upper[i] ? 1 : 0;
  }
  scores.crps /= count;
  scores.coverage /= count;
  scores.rmse = std::sqrt((observed - mean).squaredNorm() / count);
  scores.mae = (observed - mean).cwiseAbs().mean();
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
