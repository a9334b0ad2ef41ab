#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

constexpr double log_two_pi = 1.8378770664093454836;

struct Normal {
  double mean = 0;
  double variance = 0;
};

/// The logarithm of a function at one point, its derivative, and minus its second derivative.
struct LogCurve {
  double value = 0;
  double slope = 0;
  double bend = 0;
};

double log_gamma(double x);
double digamma(double x);

double log_normal_density(double deviation, double variance);
/// Accurate however far into either tail.
LogCurve log_normal_cdf(double z);
double normal_density(double z);
double normal_cdf(double z);
/// For a probability in (0, 1).
double normal_quantile(double probability);

/// The mean, taken about the first value: exact for a constant, and safe from a large offset.
double average(const Vector& values);
/// The standard deviation, over n. Exactly 0 for a constant.
double spread(const Vector& values);
/// The value with this share of the others below it, of at least one value.
double quantile(std::vector<double> values, double share);
double quantile(const Vector& values, double share);
/// An sd that a tenth of the values at either end cannot move, unless it is all that varies.
double robust_spread(const Vector& values);
/// The positions that sort `values`, with ties in their given order.
std::vector<Index> sorted_order(const Vector& values);
/// The distinct values, ascending.
std::vector<double> distinct(const Vector& values);

/// For a vector that is empty where all its entries are 1.
inline Vector or_ones(const Vector& given, Index size) {
  return given.size() > 0 ? given : Vector::Ones(size);
}
Matrix take_rows(const Matrix& matrix, const std::vector<Index>& rows);
Matrix stack_rows(const Matrix& top, const Matrix& bottom);

}  // namespace kriga
