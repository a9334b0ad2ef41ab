// y ~ Poisson(μ g), with μ = exposure · exp u and g ~ Gamma(r, rate r): a variance of μ + μ²/r.

#include "likelihood/counting.hpp"

namespace kriga {
namespace {

constexpr Keyword dispersion{
    .name = "dispersion", .domain = {}, .role = Keyword::Role::shape, .prior = {3}};

class NegativeBinomial final : public Likelihood, public Events<NegativeBinomial> {
 public:
  NegativeBinomial() : Likelihood({"negative_binomial", Link::log, &dispersion, 3, 0.01, 1e6}) {}

  // With t = log(μ/r), the probability is Γ(k + r)/(Γ(r) k!) · exp(k t)/(1 + exp t)^(k + r).
  static auto mass(double k, double exposure, double r) {
    return [k, r, shift = std::log(exposure / r),
            constant = log_gamma(k + r) - log_gamma(r) - log_gamma(k + 1),
            constant_slope = digamma(k + r) - digamma(r)](double u) {
      const double t = u + shift;
      const double small = std::exp(-std::abs(t));
      const double softplus = std::max(t, 0.0) + std::log1p(small);
      const double slope = k - (k + r) * (t > 0 ? 1 : small) / (1 + small);
      return CountCurve{
          {constant + k * t - (k + r) * softplus, slope, (k + r) * small / std::pow(1 + small, 2)},
          r * (constant_slope - softplus) - slope};
    };
  }

  Tilt tilt(const Reading& reading, Normal cavity, const Scatter& scatter) const override {
    return tilt_count<NegativeBinomial>(*this, reading, cavity, scatter);
  }

  double draw(double f, double size, const Scatter& scatter, Random& random) const override {
    const double luck = random.gamma(scatter.shape) / scatter.shape;
    return poisson_likelihood().draw(f, size * luck, scatter, random);
  }

  Normal guess(const Reading& reading, double shape) const override {
    const auto [mean, variance] = poisson_likelihood().guess(reading, 0);
    return {mean, variance + 1 / shape};
  }

  double variance_by_shape(double shape) const override { return -1 / shape; }

  double count_variance(Normal expected, double /*size*/, double shape) const override {
    return expected.mean + (expected.mean * expected.mean + expected.variance) / shape;
  }
};

}  // namespace

const Likelihood& negative_binomial_likelihood() {
  static const NegativeBinomial one;
  return one;
}

}  // namespace kriga
