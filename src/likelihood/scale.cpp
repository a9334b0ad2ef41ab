#include "likelihood/scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "likelihood/likelihood.hpp"
#include "numeric/quadrature.hpp"

namespace kriga {

struct Curve {
  double (*forward)(double y);
  double (*inverse)(double z);
  double (*stretch)(double y);
  /// In closed form, where no corner is near; or null.
  ScaledMoments (*moments)(Normal f, double noise);
};

namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

constexpr Curve own_curve{[](double y) { return y; }, [](double z) { return z; },
                          [](double /*y*/) { return 1.0; },
                          [](Normal f, double noise) {
                            return ScaledMoments{f.mean, f.variance + noise, f.variance};
                          }};

constexpr Curve log_curve{[](double y) { return y <= 0 ? -endless : std::log(y); },
                          [](double z) { return std::exp(z); }, [](double y) { return y; },
                          [](Normal f, double noise) {
                            const double mean = std::exp(f.mean + (f.variance + noise) / 2);
                            return ScaledMoments{mean, mean * mean * std::expm1(f.variance + noise),
                                                 mean * mean * std::expm1(f.variance)};
                          }};

constexpr Curve sqrt_curve{
    [](double y) { return y < 0 ? -endless : std::sqrt(y); },
    [](double z) { return z > 0 ? z * z : 0; }, [](double y) { return 2 * std::sqrt(y); },
    [](Normal f, double noise) {
      const auto of_square = [&](double v) { return v * (4 * f.mean * f.mean + 2 * v); };
      return f.mean < 0 ? ScaledMoments()
                        : ScaledMoments{f.mean * f.mean + f.variance + noise,
                                        of_square(f.variance + noise), of_square(f.variance)};
    }};

constexpr Curve logit_curve{[](double y) {
                              return y <= 0 ? -endless : y >= 1 ? endless : std::log(y / (1 - y));
                            },
                            [](double z) { return 1 / (1 + std::exp(-z)); },
                            [](double y) { return y * (1 - y); }, nullptr};

// A variance is that of two trials which share so much: Sheppard's integral over the correlation.
constexpr Curve probit_curve{
    [](double y) { return y <= 0   ? -endless
                          : y >= 1 ? endless
                                   : normal_quantile(y); }, normal_cdf,
    [](double y) { return y > 0 && y < 1 ? normal_density(normal_quantile(y)) : 0; },
    [](Normal f, double noise) {
      const double total = 1 + f.variance + noise;
      const auto sharing = [&](double variance) {
        double sum = 0;
        if (variance == 0) return sum;
        over_panel(0, std::asin(variance / total), [&](double angle, double weight) {
          sum += weight * std::exp(-f.mean * f.mean / (total * (1 + std::sin(angle))));
        });
        return sum / (2 * std::numbers::pi);
      };
      const double of_f = sharing(f.variance);
      return ScaledMoments{normal_cdf(f.mean / std::sqrt(total)),
                           noise > 0 ? sharing(f.variance + noise) : of_f, of_f};
    }};

const Curve* curve_of(const Response& response) {
  const Link link = likelihood_named(response.likelihood).traits.link;
  if (link == Link::probit) return &probit_curve;
  if (link == Link::log || response.transform == Transform::log) return &log_curve;
  if (response.transform == Transform::sqrt) return &sqrt_curve;
  return response.transform == Transform::logit ? &logit_curve : &own_curve;
}

/// P(z > 0) − P(z < 0)
double lean(double mean, double variance) {
  return mean == 0 ? 0 : std::erf(mean / std::sqrt(2 * variance));
}

/// The sds of z within which a corner counts. The logarithm's variance has its weight 2 sds² up.
double reach_of(const Curve* curve, double sd) {
  return 6 + (curve == &log_curve ? std::min(2 * sd, 8.0) : 0);
}

}  // namespace

Scale::Scale(const Response& response)
    : curve_(curve_of(response)),
      range_(response.range),
      plain_((curve_ == &own_curve || curve_ == &log_curve) && !response.mirrored &&
             response.range == Range() && response.curved == Range()),
      by_median_(plain_ && response.transform == Transform::log) {
  if (curve_ == &logit_curve) {
    origin_ = range_.low;
    unit_ = range_.high - range_.low;
    corners_ = {-4, 0, 4};
  } else if (response.mirrored) {
    unit_ = sign_ = -1;
  }
  if (curve_ == &sqrt_curve) corners_ = {0};
  std::tie(curved_.low, curved_.high) =
      std::minmax({reduced(response.curved.low), reduced(response.curved.high)});
  if (std::isfinite(curved_.low)) curved_z_.low = curve_->forward(curved_.low);
  if (std::isfinite(curved_.high)) curved_z_.high = curve_->forward(curved_.high);
  for (const double y : {range_.low, range_.high, response.curved.low, response.curved.high}) {
    if (std::isfinite(y) && std::isfinite(forward(y))) corners_.push_back(forward(y));
  }
  std::ranges::sort(corners_);
}

double Scale::forward(double y) const {
  const double u = reduced(y);
  const double knee = std::clamp(u, curved_.low, curved_.high);
  return sign_ * (curve_->forward(knee) + (u == knee ? 0 : (u - knee) / curve_->stretch(knee)));
}

double Scale::inverse(double z) const {
  const double knee = std::clamp(sign_ * z, curved_z_.low, curved_z_.high);
  double u = curve_->inverse(knee);
  if (knee != sign_ * z) u += (sign_ * z - knee) * curve_->stretch(u);
  return std::clamp(origin_ + unit_ * u, range_.low, range_.high);
}

double Scale::stretch(double y) const {
  return std::abs(unit_) * curve_->stretch(std::clamp(reduced(y), curved_.low, curved_.high));
}

double Scale::error_variance(double y, double error) const {
  if (!(error > 0)) return 0;
  const double rate = stretch(y);
  return std::pow(rate > 0 ? error / rate : forward(y + sign_ * error) - forward(y), 2);
}

bool Scale::is_identity() const { return plain_ && curve_ == &own_curve; }

double Scale::mean_distance(Normal a, Normal b) const {
  const double gap = a.mean - b.mean;
  const double variance = a.variance + b.variance;
  if (curve_ == &own_curve) {
    const double sd = std::sqrt(variance);
    return gap * lean(gap, variance) + (sd > 0 ? 2 * sd * normal_density(gap / sd) : 0);
  }
  // Weighting by exp(a) moves a's mean up by its variance.
  return std::exp(a.mean + a.variance / 2) * lean(gap + a.variance, variance) +
         std::exp(b.mean + b.variance / 2) * lean(b.variance - gap, variance);
}

double Scale::function(double f, double noise) const {
  return by_median_ ? inverse(f) : expected(f, noise);
}

ScaledMoments Scale::moments(Normal f, double noise) const {
  if (plain_) {
    ScaledMoments result = curve_->moments(f, noise);
    if (by_median_) result.function_variance = curve_->moments(f, 0).variance;
    return result;
  }
  const double variance = f.variance + noise;
  if (!(variance > 0)) return {inverse(f.mean)};
  const double sd = std::sqrt(variance);
  const double reach = reach_of(curve_, sd);
  const auto is_near = [&](double z) { return std::abs(z - f.mean) < reach * sd; };
  const double z = sign_ * f.mean;
  const double y = inverse(f.mean);
  if (curve_->moments == nullptr || z < curved_z_.low || z > curved_z_.high || y == range_.low ||
      y == range_.high || std::ranges::any_of(corners_, is_near)) {
    return integrate({f.mean, variance}, f.variance / variance);
  }
  ScaledMoments result = curve_->moments({z, f.variance}, noise);
  result.mean *= sign_;
  return result;
}

// With c_k the coefficients, y's variance is Σ c_k², and that of its expected value given a part of
// z with this share of the variance is Σ share^k c_k² (Mehler).
ScaledMoments Scale::integrate(Normal z, double share) const {
  const HermiteSeries y = series(z);
  double sum = share * share * std::pow(y.coefficients[HermiteSeries::terms], 2);
  for (int k = HermiteSeries::terms - 1; k >= 0; --k)
    sum = share * (sum + std::pow(y.coefficients[k], 2));
  return {y.mean, y.variance, sum};
}

HermiteSeries Scale::series(Normal z) const {
  constexpr int terms = HermiteSeries::terms;
  static const std::vector<double> probit_bends = {-3, 0, 3};
  const std::vector<double>& breaks =
      curve_ == &probit_curve && corners_.empty() ? probit_bends : corners_;
  constexpr double widest_panel = 3;
  const double sd = std::sqrt(z.variance);
  const double center = inverse(z.mean);
  double mass = 0;
  double square = 0;
  std::array<double, terms + 1> sums{};
  const auto add = [&](double t, double weight) {
    const double y = inverse(z.mean + sd * t) - center;
    weight *= normal_density(t);
    mass += weight;
    square += weight * y * y;
    double lower = 0;
    double hermite = 1;
    for (int k = 0; k <= terms; ++k) {
      sums[k] += weight * y * hermite;
      lower = std::exchange(hermite, t * hermite - k * lower);
    }
  };
  const double reach = reach_of(curve_, sd);
  auto corner = breaks.begin();
  for (double from = -reach; from < reach;) {
    while (corner != breaks.end() && (*corner - z.mean) / sd <= from) ++corner;
    const double to =
        std::min(from + widest_panel, corner != breaks.end() ? (*corner - z.mean) / sd : endless);
    over_panel(std::exchange(from, to), to, add);
  }
  const double shift = sums[0] / mass;
  HermiteSeries result{center + shift, std::max(square / mass - shift * shift, 0.0)};
  double rest = result.variance;
  double factorial = 1;
  for (int k = 1; k <= terms; ++k) {
    const double term = std::min(std::pow(sums[k] / mass, 2) / (factorial *= k), rest);
    result.coefficients[k - 1] = std::copysign(std::sqrt(term), sums[k]);
    rest -= term;
  }
  result.coefficients[terms] = std::sqrt(rest);
  return result;
}

}  // namespace kriga
