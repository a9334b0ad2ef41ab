#include "inference/problem.hpp"

#include <cmath>

namespace kriga {

Measurements measure(const Problem& problem, const Vector& theta, const StandIns* stand_ins) {
  const Dataset& data = *problem.data;
  const double noise = std::pow(noise_of(*problem.program, theta), 2);
  Measurements result = as_measured(problem.data);
  const double shape = shape_of(*problem.program, theta);
  if (data.slopes) result.slope_noise = shape;
  if (stand_ins == nullptr && shape == 0 && data.noise_factor.size() + data.weight.size() == 0) {
    result.variance.common += noise;
    result.slopes = {{2 * noise}};
    return result;
  }
  const auto over_weight = [&](const auto& of) {
    return PerRow{0, std::make_shared<const Vector>(Vector::NullaryExpr(data.size(), [&](Index i) {
                    return data.weight_of(i) > 0 ? of(i) / data.weight_of(i) : of(i);
                  }))};
  };
  if (stand_ins != nullptr) result.values = std::make_shared<const Vector>(stand_ins->values);
  result.are_stand_ins = stand_ins != nullptr;
  result.variance = over_weight([&](Index i) {
    return stand_ins != nullptr ? stand_ins->variances[i]
                                : noise * data.factor_of(i) + data.error_variance[i];
  });
  result.slopes = {noise > 0 ? over_weight([&](Index i) { return 2 * noise * data.factor_of(i); })
                             : PerRow()};
  if (shape > 0) {
    const double slope = problem.likelihood->variance_by_shape(shape);
    result.slopes.push_back(over_weight([&](Index /*row*/) { return slope; }));
  }
  return result;
}

double log_agreement(double weight, double variance) {
  if (weight == 1 || variance == 0) return 0;
  return (weight - 1) * log_normal_density(0, variance) - (weight > 0 ? std::log(weight) / 2 : 0);
}

}  // namespace kriga
