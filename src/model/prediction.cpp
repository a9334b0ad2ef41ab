#include "model/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kriga/error.hpp"
#include "likelihood/normal_mixture.hpp"
#include "likelihood/scale.hpp"
#include "model/law.hpp"
#include "model/observations.hpp"
#include "model/outlined_mixture.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// `lower` and `upper` become the quantiles of y's expected value, which rises with the function.
void bound_function(const Latent& latent, const Scale& scale, double reach, Prediction& p) {
  const Vector of_f = mixed_variance(latent.weights, latent.mean, latent.function_variance);
  parallel_blocks(of_f.size(), 1024, [&](Index first, Index count) {
    OutlinedMixture mixture(latent.weights, latent.outlines);
    for (Index i = first; i < first + count; ++i) {
      mixture.move_to(i);
      const auto variances = latent.function_variance.row(i);
      for (Index k = 0; k < variances.size(); ++k) {
        mixture.set(k, latent.mean(i, k), std::sqrt(variances[k]), variances[k] / variances[0]);
      }
      const double noise = std::max(p.scale[i] * p.scale[i] - of_f[i], 0.0);
      const auto bound = [&](double score) {
        const double f = mixture->quantile(score, p.location[i] + score * std::sqrt(of_f[i]));
        return size_at(p, i) * scale.expected(f, noise);
      };
      p.lower[i] = bound(-reach);
      p.upper[i] = bound(reach);
    }
  });
}

/// Of y at a point whose function has these moments and, if it has one, its outline.
ScaledMoments moments_at(const Prediction& p, Index point, const Scale& scale, Normal f,
                         double noise) {
  if (p.outlines.size() == 0 || scale.is_identity() || p.outlines.row(point).isZero(0))
    return scale.moments(f, noise);
  const auto outline = p.outlines.row(point);
  const double rest = std::max(f.variance - outline.cwiseAbs2().mean(), 0.0);
  Matrix each(outline.size(), 4);
  for (Index k = 0; k < outline.size(); ++k) {
    const ScaledMoments one = scale.moments({f.mean + outline[k], rest}, noise);
    each.row(k) << one.mean, one.variance, one.function_variance,
        scale.function(f.mean + outline[k], noise);
  }
  return {each.col(0).mean(), each.col(1).mean() + std::pow(spread(each.col(0)), 2),
          each.col(2).mean() + std::pow(spread(each.col(3)), 2)};
}

void refuse_for_classes(const Prediction& p, std::string_view what) {
  if (p.response.likelihood != "categorical") return;
  throw UnsupportedError(
      fmt::format("classes have no order, and so no {}; see their probabilities", what));
}

}  // namespace

Prediction means_of(Prediction p, const Response& response) {
  Prediction means;
  means.mean = std::move(p.mean);
  means.probability = std::move(p.probability);
  means.label = std::move(p.label);
  means.response = response;
  return means;
}

void require_spread(const Prediction& p, std::string_view what) {
  if (!p.is_mean_only()) return;
  throw UsageError(fmt::format("{} needs more than means: predict without mean_only", what));
}

void add_labels(Prediction& p) {
  for (const auto& shares : p.probability.rowwise()) {
    Index likeliest = 0;
    shares.maxCoeff(&likeliest);
    p.label.push_back(shares.hasNaN() ? "" : p.response.classes[likeliest]);
  }
}

void Latent::observe(Index member, const AddedVariance& added, const Likelihood& likelihood) {
  const double spread = likelihood.spread(shape);
  observation_variance.col(member) =
      function_variance.col(member) + (added.white + spread * added.noise);
  if (spread == 1) return;
  noise.conservativeResize(mean.rows(), mean.cols());
  noise.col(member) = added.noise;
}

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

Prediction to_prediction(Latent latent, const Response& response, double level, IntervalOf interval,
                         Vector sizes) {
  if (!(level > 0 && level < 1)) {
    throw UsageError(
        fmt::format("the level must lie between 0 and 1, as 0.95 does, and is {}", level));
  }
  const Scale scale(response);
  const Likelihood& likelihood = likelihood_named(response.likelihood);
  const Index count = latent.mean.rows();
  Prediction p;
  p.response = response;
  p.logarithmic = response.transform == Transform::log && !response.mirrored;
  p.location = mixed_mean(latent.weights, latent.mean);
  const Vector of_f = mixed_variance(latent.weights, latent.mean, latent.function_variance);
  const Vector of_y = mixed_variance(latent.weights, latent.mean, latent.observation_variance);
  p.scale = of_y.cwiseSqrt();
  p.sizes = std::move(sizes);
  p.outside.setZero(count);
  p.mean = p.sd_f = p.sd_y = p.lower = p.median = p.upper = Vector(count);
  const double reach = -normal_quantile((1 - level) / 2);
  if (interval == IntervalOf::function) bound_function(latent, scale, reach, p);
  p.weights = std::move(latent.weights);
  p.locations = std::move(latent.mean);
  p.scales = std::move(latent.observation_variance);
  p.scales = p.scales.cwiseSqrt();
  p.noises = std::move(latent.noise);
  p.shape = latent.shape;
  p.outlines = std::move(latent.outlines);
  for_each_law(p, [&](Index i, const Law& law) {
    // Moments go back through the one normal that matches the mixture. Each part's own would be
    // ruled by the far tail of the widest, of which the data say nothing.
    const ScaledMoments unit =
        moments_at(p, i, scale, {p.location[i], of_f[i]}, std::max(of_y[i] - of_f[i], 0.0));
    const double size = size_at(p, i);
    const Normal expected{size * unit.mean, size * size * unit.variance};
    p.mean[i] = expected.mean;
    p.sd_f[i] = size * std::sqrt(unit.function_variance);
    p.sd_y[i] = std::sqrt(
        std::max(expected.variance + likelihood.count_variance(expected, size, p.shape), 0.0));
    p.median[i] = law.quantile(0);
    if (interval == IntervalOf::function) return;
    p.lower[i] = law.quantile(-reach);
    p.upper[i] = law.quantile(reach);
  });
  if (response.classes.size() == 2) {
    const Vector score = p.location.array() / (1 + of_y.array()).sqrt();
    p.probability.resize(count, 2);
    p.probability << (-score).unaryExpr(&normal_cdf), score.unaryExpr(&normal_cdf);
    add_labels(p);
  }
  return p;
}

Prediction to_class_prediction(Matrix against_rest, const Response& response) {
  Prediction p;
  p.response = response;
  p.probability = std::move(against_rest);
  p.probability.array() += std::numeric_limits<double>::min();
  p.probability.array().colwise() /= p.probability.rowwise().sum().eval().array();
  p.mean = p.median = p.sd_f = p.sd_y = p.lower = p.upper = p.location = p.scale =
      Vector::Constant(p.probability.rows(), std::numeric_limits<double>::quiet_NaN());
  p.outside.setZero(p.probability.rows());
  add_labels(p);
  return p;
}

Vector sizes_at(const Response& response, const Vector& trials, const Vector& exposure,
                const Inputs& x) {
  if (trials.size() + exposure.size() == 0) return {};
  const Link link = likelihood_named(response.likelihood).traits.link;
  const bool no_trials =
      trials.size() > 0 && (link != Link::probit || response.likelihood == "categorical");
  if (no_trials || (exposure.size() > 0 && link != Link::log)) {
    throw UsageError(fmt::format("this model's likelihood is {}, which takes no {}",
                                 response.likelihood, no_trials ? "trials" : "exposure"));
  }
  const auto for_all = [&](const Vector& given) {
    return given.size() == 1 ? Vector::Constant(x.rows(), given[0]) : given;
  };
  const RowFacts facts{.trials = for_all(trials), .exposure = for_all(exposure)};
  check_facts(facts, x, x.rows());
  return sizes_of(facts);
}

Vector Prediction::above(double value) const {
  refuse_for_classes(*this, "value to exceed");
  require_spread(*this, "above");
  if (std::isnan(value)) throw UsageError("the value to exceed is NaN");
  Vector result = mean;  // Where that is NaN, so is this.
  for_each_law(*this, [&](Index i, const Law& law) { result[i] = law.above(value); });
  return result;
}

Vector Prediction::quantile(double share) const {
  refuse_for_classes(*this, "quantiles");
  require_spread(*this, "a quantile");
  if (!(share > 0 && share < 1)) {
    throw UsageError(
        fmt::format("a quantile must lie between 0 and 1, as 0.9 does, and is {}", share));
  }
  Vector result = mean;
  for_each_law(*this, [&, score = normal_quantile(share)](Index i, const Law& law) {
    result[i] = law.quantile(score);
  });
  return result;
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
