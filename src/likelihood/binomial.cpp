// y ~ Binomial(trials, Φ(u)). One trial is a reading of u + N(0, 1) that is censored at 0.

#include "likelihood/counting.hpp"

namespace kriga {
namespace {

class Binomial final : public Likelihood {
 public:
  Binomial() : Likelihood({"binomial", Link::probit}) {}

  static double most(double trials) { return trials; }

  static auto mass(double k, double trials, double /*shape*/) {
    const double failures = trials - k;
    const double constant = log_gamma(trials + 1) - log_gamma(k + 1) - log_gamma(failures + 1);
    return [=](double u) {
      const LogCurve yes = log_normal_cdf(u);
      const LogCurve no = log_normal_cdf(-u);
      return CountCurve{{constant + k * yes.value + failures * no.value,
                         k * yes.slope - failures * no.slope, k * yes.bend + failures * no.bend}};
    };
  }

  // The threshold is the (k + 1)th smallest of one standard normal a trial.
  static auto threshold(double k, double trials, double /*shape*/) {
    return
        [others = mass(k, trials - 1, 0), constant = std::log(trials) - log_two_pi / 2](double u) {
          const CountCurve curve = others(u);
          return CountCurve{{curve.value + constant - u * u / 2, curve.slope - u, curve.bend + 1}};
        };
  }

  Tilt tilt(const Reading& reading, Normal cavity, const Scatter& scatter) const override {
    const int outcome = reading.value > 0 ? 1 : -1;
    if (reading.size > 1 || reading.side == -outcome) {
      return tilt_count<Binomial>(*this, reading, cavity, scatter);
    }
    return gaussian_likelihood().tilt({0, outcome}, cavity, {scatter.noise, scatter.bar + 1});
  }

  double draw(double f, double size, const Scatter& scatter, Random& random) const override {
    return random.binomial(size, normal_cdf(gaussian_likelihood().draw(f, 1, scatter, random)));
  }

  Normal guess(const Reading& reading, double /*shape*/) const override {
    if (reading.size == 1) return {reading.value > 0 ? 1.25 : -1.25, 1.6};  // As seen from u = 0.
    const double share = (reading.value + 0.25) / (reading.size + 0.5);
    const double u = normal_quantile(share);
    return {u, share * (1 - share) / (reading.size * std::pow(normal_density(u), 2))};
  }

  double count_variance(Normal expected, double size, double /*shape*/) const override {
    return expected.mean - (expected.mean * expected.mean + expected.variance) / size;
  }
};

}  // namespace

const Likelihood& binomial_likelihood() {
  static const Binomial one;
  return one;
}

}  // namespace kriga
