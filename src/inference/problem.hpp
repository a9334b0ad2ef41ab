#pragma once

#include <memory>

#include "inference/parameters.hpp"
#include "solver/solver.hpp"

namespace kriga {

struct Problem {
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Dataset> data;
  const Likelihood* likelihood = &gaussian_likelihood();

  /// Whether the rows are Gaussian measurements as they stand.
  bool is_gaussian() const { return data->readings.empty(); }
  Scatter scatter(const Vector& theta, Index row) const {
    const double noise = noise_of(*program, theta);
    return {noise * noise * data->factor_of(row), data->error_variance[row],
            shape_of(*program, theta)};
  }
  /// The part that a solver is chosen and made for.
  operator Process() const { return {program, data}; }
};

/// For each row, a Gaussian measurement that says of the function what one copy of the row does.
struct StandIns {
  Vector values;
  Vector variances;
  double noise = 0;      ///< θ's, when they were found.
  double log_ratio = 0;  ///< The log evidence of the rows, less that of their measurements.
  double known = 0;      ///< The first row's known mean, which the values are less.
};

/// The rows as a solver takes them at this θ: as they are if Gaussian, or else their stand-ins.
Measurements measure(const Problem& problem, const Vector& theta,
                     const StandIns* stand_ins = nullptr);

/// A row of weight w is one measurement with 1/w of the variance. Its copies also agree with each
/// other, and this is the log density of that. For a weight of 0 it takes the row's own out again.
double log_agreement(double weight, double variance);

}  // namespace kriga
