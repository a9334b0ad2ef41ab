#pragma once

#include <gtest/gtest.h>

#include "kriga/matrix.hpp"

namespace kriga {

/// Equal in shape, and in every entry to `tolerance` times the largest expected entry.
inline testing::AssertionResult close(const Matrix& actual, const Matrix& expected,
                                      double tolerance) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shapes differ";
  }
  if (expected.size() == 0) return testing::AssertionSuccess();
  const double error = (actual - expected).cwiseAbs().maxCoeff();
  const double size = expected.cwiseAbs().maxCoeff();
  if (actual.allFinite() && error <= tolerance * size) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << error << " where the entries reach " << size;
}

/// f'(0) by Richardson's extrapolation of central differences, with an error in step⁴.
template <typename Function>
auto extrapolated_slope(const Function& f, double step) -> decltype(f(0.0)) {
  return (8 * (f(step) - f(-step)) - (f(2 * step) - f(-2 * step))) / (12 * step);
}

}  // namespace kriga
