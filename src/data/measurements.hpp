// What a likelihood hands to a solver: each row as a Gaussian measurement of the function.
//
// The vectors are shared and never changed. So measurements cost nothing to copy, and a solver that
// is given the same pointer again may keep whatever it made of those numbers.
#pragma once

#include <memory>
#include <vector>

#include "data/dataset.hpp"

namespace kriga {

using SharedVector = std::shared_ptr<const Vector>;

/// A number for each row: a part that all have in common, and perhaps each row's own.
struct PerRow {
  double common = 0;
  SharedVector own = nullptr;

  double operator[](Index row) const { return own ? common + (*own)[row] : common; }
  /// An array expression, valid while this is.
  auto segment(Index first, Index count) const {
    return Eigen::ArrayXd::NullaryExpr(count,
                                       [this, first](Index i) { return (*this)[first + i]; });
  }
};

struct Measurements {
  SharedVector values;
  PerRow variance;
  /// ∂ variance/∂ log φ, for each of the likelihood's parameters φ.
  std::vector<PerRow> slopes = {};
  /// They approximate another likelihood, and a solver may take like liberties with them.
  bool are_stand_ins = false;
  /// Of the rows' `ObservedSlopes`. Where there are any, it is the last of the parameters φ.
  double slope_noise = 0;

  /// Without the slopes.
  Measurements subset(const std::vector<Index>& rows) const {
    const auto some = [&](const SharedVector& all) {
      return all ? std::make_shared<const Vector>((*all)(rows)) : all;
    };
    return {some(values), {variance.common, some(variance.own)}, {}, are_stand_ins, slope_noise};
  }
};

/// y with its error bars alone.
inline Measurements as_measured(const std::shared_ptr<const Dataset>& data) {
  const Vector& bars = data->error_variance;
  const bool alike = bars.minCoeff() == bars.maxCoeff();
  return {{data, &data->y}, alike ? PerRow{bars[0]} : PerRow{0, {data, &bars}}};
}

}  // namespace kriga
