#include "numeric/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/SpecialFunctions>

namespace kriga {
namespace {

/// From so many values on, sorting by digits beats comparing.
constexpr Index fewest_sorted_by_digits = 2000;

/// Sorts stably by the leading digits of a key that ascends with the value, and then by comparing
/// the few values that share those.
void sort_by_digits(const Vector& values, std::vector<Index>& order) {
  constexpr unsigned digit = 11;
  constexpr unsigned digits = 4;
  constexpr unsigned ignored = 64 - digits * digit;
  using Entry = std::pair<std::uint64_t, Index>;
  const auto digit_of = [](std::uint64_t key, unsigned k) {
    return key >> (ignored + k * digit) & ((1U << digit) - 1);
  };
  std::vector<Entry> entries(order.size());
  std::vector<std::array<std::size_t, 1U << digit>> places(digits);
  for (Index i = 0; i < values.size(); ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(values[i] + 0.0);  // −0 is 0.
    entries[i] = {bits >> 63U != 0 ? ~bits : bits | 1ULL << 63U, i};
    for (unsigned k = 0; k < digits; ++k) ++places[k][digit_of(entries[i].first, k)];
  }
  std::vector<Entry> dealt(order.size());
  for (unsigned k = 0; k < digits; ++k) {
    std::exclusive_scan(places[k].begin(), places[k].end(), places[k].begin(), std::size_t{0});
    for (const Entry& entry : entries) dealt[places[k][digit_of(entry.first, k)]++] = entry;
    entries.swap(dealt);
  }
  for (auto first = entries.begin(); first != entries.end();) {
    const auto end = std::find_if(first, entries.end(), [&](const Entry& entry) {
      return (entry.first ^ first->first) >> ignored != 0;
    });
    if (!std::is_sorted(first, end)) std::sort(first, end);
    first = end;
  }
  std::ranges::transform(entries, order.begin(), &Entry::second);
}

}  // namespace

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
  const auto deviations = values.array() - average(values);
  if (const double plain = deviations.square().mean(); plain > 1e-280 && plain < 1e280)
    return std::sqrt(plain);
  const double largest = deviations.abs().maxCoeff();
  return largest == 0 ? 0 : largest * std::sqrt((deviations / largest).square().mean());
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
  if (std::is_sorted(values.data(), values.data() + values.size())) return order;
  if (values.size() >= fewest_sorted_by_digits) {
    sort_by_digits(values, order);
  } else {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return values[a] < values[b]; });
  }
  return order;
}

std::vector<double> distinct(const Vector& values) {
  std::vector<double> sorted(values.data(), values.data() + values.size());
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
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
