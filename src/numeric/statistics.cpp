#include "numeric/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/SpecialFunctions>

namespace kriga {

// Unlike the standard library's, it writes to no global sign.
double log_gamma(double x) { return Eigen::numext::lgamma(x); }

double digamma(double x) { return Eigen::numext::digamma(x); }

double log_normal_density(double deviation, double variance) {
  return -(deviation * deviation / variance + std::log(variance) + log_two_pi) / 2;
}

LogCurve log_normal_cdf(double z) {
  if (z > -10) {
    const double cdf = normal_cdf(z);
    const double hazard = normal_density(z) / cdf;
    return {std::log(cdf), hazard, hazard * (z + hazard)};
  }
  double excess = 0;  // Of the hazard φ/Φ over −z, by Laplace's continued fraction.
  for (int k = 14; k > 0; --k) excess = k / (excess - z);
  const double hazard = excess - z;
  return {-(z * z + log_two_pi) / 2 - std::log(hazard), hazard, hazard * excess};
}

double normal_density(double z) { return std::exp(-(z * z + log_two_pi) / 2); }

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_quantile(double probability) {
  if (probability > 0.5) return -normal_quantile(1 - probability);
  // Newton's method on log Φ, which is concave, from a point to the left of the root.
  double z = -std::sqrt(-2 * std::log(probability));
  for (double step = 1; std::abs(step) > 1e-9;) {
    const double cdf = normal_cdf(z);
    step = std::log(probability / cdf) * cdf / normal_density(z);
    z += step;
  }
  return z;
}

double average(const Vector& values) { return values[0] + (values.array() - values[0]).mean(); }

double spread(const Vector& values) {
  const Vector deviations = values.array() - average(values);
  const double largest = deviations.cwiseAbs().maxCoeff();
  return largest == 0 ? 0 : largest * std::sqrt((deviations / largest).array().square().mean());
}

double quantile(std::vector<double> values, double share) {
  const auto chosen = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

double quantile(const Vector& values, double share) {
  return quantile(std::vector(values.data(), values.data() + values.size()), share);
}

double robust_spread(const Vector& values) {
  const double width = quantile(values, 0.9) - quantile(values, 0.1);
  return width > 0 ? width / (2 * normal_quantile(0.9)) : spread(values);
}

std::vector<Index> sorted_order(const Vector& values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::is_sorted(values.data(), values.data() + values.size())) {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return values[a] < values[b]; });
  }
  return order;
}

std::vector<double> distinct(const Vector& values) {
  std::vector<double> sorted(values.data(), values.data() + values.size());
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

Matrix take_rows(const Matrix& matrix, const std::vector<Index>& rows) {
  Matrix taken(std::ssize(rows), matrix.cols());
  for (Index j = 0; j < taken.cols(); ++j) {
    for (Index i = 0; i < taken.rows(); ++i) taken(i, j) = matrix(rows[i], j);
  }
  return taken;
}

Matrix stack_rows(const Matrix& top, const Matrix& bottom) {
  Matrix both(top.rows() + bottom.rows(), top.cols());
  both.topRows(top.rows()) = top;
  both.bottomRows(bottom.rows()) = bottom;
  return both;
}

}  // namespace kriga
