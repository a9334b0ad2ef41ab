// y_i = f(x_i) + N(0, noise² + error_i²): one noise for all rows, and each row's own error bar.
#pragma once

#include <array>
#include <string_view>

#include "data/measurements.hpp"

namespace kriga {

class GaussianLikelihood {
 public:
  static constexpr std::array<std::string_view, 1> parameter_names = {"noise"};

  explicit GaussianLikelihood(double noise) : noise_(noise) {}
  explicit GaussianLikelihood(const Vector& parameters) : noise_(parameters[0]) {}

  Vector parameters() const { return Vector::Constant(1, noise_); }
  /// An sd.
  double noise() const { return noise_; }
  /// Of a new observation about f, without any error bar of its own.
  double variance() const { return noise_ * noise_; }

  /// From the rows with their error bars alone.
  Measurements measure(Measurements rows) const {
    rows.variance.common += variance();
    rows.slopes = {{2 * variance()}};
    return rows;
  }

 private:
  double noise_;
};

}  // namespace kriga
