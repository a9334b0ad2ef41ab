// y = f + N(0, noise² + y_error²). Where y is censored, Z is the normal's tail beyond the limit.

#include <cmath>

#include "likelihood/likelihood.hpp"

namespace kriga {

LogCurve log_normal_mass(const Reading& reading, double mean, double variance) {
  const double gap = reading.value - mean;
  if (reading.side == 0) return {log_normal_density(gap, variance), gap / variance, 1 / variance};
  const double rate = reading.side / std::sqrt(variance);
  const LogCurve tail = log_normal_cdf(-gap * rate);
  return {tail.value, tail.slope * rate, tail.bend / variance};
}

namespace {

class Gaussian final : public Likelihood {
 public:
  using Likelihood::Likelihood;

  Tilt tilt(const Reading& reading, Normal cavity, const Scatter& scatter) const override {
    const double own = scatter.noise + scatter.bar;
    const auto [log_mass, slope, bend] =
        log_normal_mass(reading, cavity.mean, cavity.variance + own);
    return {log_mass, slope, reading.side == 0 ? own : std::max(1 / bend - cavity.variance, own),
            scatter.noise * (slope * slope - bend)};
  }

  double draw(double f, double /*size*/, const Scatter& scatter, Random& random) const override {
    return f + std::sqrt(scatter.noise + scatter.bar) * random.normal();
  }
};

}  // namespace

const Likelihood& gaussian_likelihood() {
  static const Gaussian one({.name = "gaussian"});
  return one;
}

const Likelihood& sloped_likelihood() {
  static constexpr Keyword slope_noise{"slope_noise", amplitudes, Keyword::Role::shape,
                                       Keyword::Size::one, noise_keyword.prior};
  static const Gaussian one({.name = "gaussian",
                             .shape = &slope_noise,
                             .usual_shape = 0.1,
                             .least_shape = 1e-10,
                             .most_shape = 1e4});
  return one;
}

}  // namespace kriga
