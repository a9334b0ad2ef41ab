// y ~ Poisson(μ), with μ = exposure · exp u.

#include "likelihood/counting.hpp"

namespace kriga {
namespace {

class Poisson final : public Likelihood, public Events<Poisson> {
 public:
  Poisson() : Likelihood({"poisson", Link::log}) {}

  static auto mass(double k, double exposure, double /*shape*/) {
    return [k, shift = std::log(exposure), constant = log_gamma(k + 1)](double u) {
      const double mean = std::exp(u + shift);
      return CountCurve{{k * (u + shift) - mean - constant, k - mean, mean}};
    };
  }

  Tilt tilt(const Reading& reading, Normal cavity, const Scatter& scatter) const override {
    return tilt_count<Poisson>(*this, reading, cavity, scatter);
  }

  double draw(double f, double size, const Scatter& scatter, Random& random) const override {
    return random.poisson(size * std::exp(gaussian_likelihood().draw(f, 1, scatter, random)));
  }

  Normal guess(const Reading& reading, double /*shape*/) const override {
    return {std::log((reading.value + 0.5) / reading.size), 1 / (reading.value + 0.5)};
  }

  double count_variance(Normal expected, double /*size*/, double /*shape*/) const override {
    return expected.mean;
  }
};

}  // namespace

const Likelihood& poisson_likelihood() {
  static const Poisson one;
  return one;
}

}  // namespace kriga
