// y = f + noise · t, with Student's t of ν degrees of freedom, plus any normal error bar.
//
// t is normal given its precision λ ~ Gamma(a, rate a), with a = ν/2. In u = log λ that density,
//
//     log p(u) = a log a − log Γ(a) + a (u − exp u),
//
// is smooth and falls fast both ways, so that the trapezoid rule converges geometrically. Its nodes
// make the noise a mixture of normals, each with a closed form, censored or not. So it does no harm
// that an outlier gives f two peaks.

#include <cmath>
#include <limits>
#include <utility>

#include "likelihood/likelihood.hpp"

namespace kriga {
namespace {

constexpr Keyword degrees_of_freedom{
    .name = "degrees_of_freedom", .domain = {}, .role = Keyword::Role::shape, .prior = {1.5}};

/// Calls visit(u, log weight, its derivative by log ν), from where the density has ended down to
/// where it has ended again, had its peak been at `peak`.
void over_precisions(double freedom, double peak, const auto& visit) {
  const double a = freedom / 2;
  const double step = 1 / std::sqrt(a + 1.5);
  const double constant = a * std::log(a) - log_gamma(a) + std::log(step);
  const double constant_slope = a * (std::log(a) + 1 - digamma(a));
  const double highest = std::log1p(14 / a + 5 / std::sqrt(a));
  const double lowest = peak - 16 / a - 5 / std::sqrt(a);
  for (int k = static_cast<int>(highest / step) + 1; k * step > lowest; --k) {
    const double precision = std::exp(k * step);
    const double own = a * (k * step - precision);
    visit(precision, constant + own, constant_slope + own);
  }
}

class Student final : public Likelihood {
 public:
  // Predictions need a variance, which ends at ν = 2.
  Student() : Likelihood({"student", Link::none, &degrees_of_freedom, 4, 2.25, 200}) {}

  Tilt tilt(const Reading& reading, Normal cavity, const Scatter& scatter) const override {
    const double gap = reading.value - cavity.mean;
    const double surprise = std::min(gap * gap / (scatter.shape * scatter.noise), 1e200);
    double top = -std::numeric_limits<double>::max();
    Eigen::Array<double, 5, 1> sums = Eigen::Array<double, 5, 1>::Zero();
    over_precisions(scatter.shape, surprise > 0 ? -std::log1p(surprise) : 0,
                    [&](double precision, double log_weight, double by_shape) {
                      const double noise = scatter.noise / precision;
                      const LogCurve part = log_normal_mass(reading, cavity.mean,
                                                            cavity.variance + scatter.bar + noise);
                      const double log_mass = log_weight + part.value;
                      if (log_mass > top) sums *= std::exp(std::exchange(top, log_mass) - log_mass);
                      const double second = part.slope * part.slope - part.bend;  // Z''/Z
                      sums += std::exp(log_mass - top) *
                              decltype(sums)(1, part.slope, second, noise * second, by_shape);
                    });
    const double log_mass = top + std::log(sums[0]);
    sums /= sums[0];
    // An outlier would widen f, which no measurement can. It gets a tenth of the precision at which
    // the reading itself would pull as hard, and is moved out to pull as hard still.
    const double least = reading.side == 0 && gap != 0 ? 0.1 * sums[1] / gap : 0;
    const double bend = std::max(sums[1] * sums[1] - sums[2], least);
    return {log_mass, sums[1],
            std::max(1 / bend - cavity.variance, scatter.bar + scatter.noise / 2), sums[3],
            sums[4]};
  }

  double draw(double f, double /*size*/, const Scatter& scatter, Random& random) const override {
    const double precision = random.gamma(scatter.shape / 2) / (scatter.shape / 2);
    return f + std::sqrt(scatter.noise / precision + scatter.bar) * random.normal();
  }

  std::vector<NoisePart> parts(double shape) const override {
    std::vector<NoisePart> all;
    over_precisions(shape, 0, [&](double precision, double log_weight, double /*by_shape*/) {
      all.push_back({std::exp(log_weight), 1 / precision});
    });
    return all;
  }

  double spread(double shape) const override { return shape / (shape - 2); }
};

}  // namespace

const Likelihood& student_likelihood() {
  static const Student one;
  return one;
}

}  // namespace kriga
