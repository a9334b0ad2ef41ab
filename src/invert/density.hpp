// One observation's density over a surface, and what is said of it.
#pragma once

#include "invert/surface.hpp"
#include "kriga/invert.hpp"
#include "likelihood/likelihood.hpp"

namespace kriga::inversion {

/// How one target's values are read where they are no plain measurements.
struct Reader {
  const Likelihood* likelihood = &gaussian_likelihood();
  double shape = 0;
  Range ends = {};    ///< On the modelled scale. A value at one is censored.
  Vector sizes = {};  ///< Of each row; empty means 1.
};

/// One row an observation and one column a target, on the modelled scale.
struct Readings {
  Matrix values;                     ///< NaN where a target is missing.
  Matrix variances;                  ///< What each adds to the forecast's.
  std::vector<Reader> readers = {};  ///< One a target, or none.
};

struct LogLikelihood {
  Eigen::ArrayXd values;  ///< At each point, up to a constant, and before any tempering.
  double least_deviance = 0;
  Index targets = 0;  ///< That were observed.
};

/// With Student-t errors of these degrees of freedom, or else Gaussian ones.
LogLikelihood log_likelihood(const Forecast& forecast, const Readings& readings, Index row,
                             std::optional<double> degrees);

/// The power that makes m targets, whose errors have this correlation, count as fewer.
inline double tempering(Index targets, double sharing) {
  return 1 / (1 + static_cast<double>(targets - 1) * sharing);
}

/// All of an `Inversion` but its `inputs`.
Inversion summarize(const Surface& surface, const Readings& readings, const ErrorModel& errors,
                    const InvertOptions& options);

}  // namespace kriga::inversion
