// Scikit-learn's model: targets with a zero mean that share one kernel and known error variances,
// solved exactly. The caller says what the free parameters z are, where they start and how they are
// bounded; nothing is scaled, held still or given a prior.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "learn/optimizer.hpp"
#include "solver/shared_targets.hpp"

namespace kriga {

/// A kernel's parameter is exp(power · z[source]). Several may have one source.
struct Tie {
  Index source = 0;
  double power = 1;
};
using Ties = std::map<std::string, Tie>;

/// The kernel, on these columns, with the tied parameters at z.
Kernel kernel_at(const Kernel& kernel, const Inputs& x, const Ties& ties, const Vector& z);

class SharedKernel {
 public:
  /// `y` is n × t. Parameters without a tie keep the formula's values.
  SharedKernel(const Kernel& kernel, const Matrix& x, Matrix y, const Vector& error_variance,
               Ties ties);

  /// The log marginal likelihood summed over the targets, and its gradient by z.
  Evaluation evaluate(const Vector& z, bool with_gradient) const;
  Ascent maximize(const Vector& start, const Vector& lower, const Vector& upper) const;
  /// Throws `FitError` where the covariance is singular.
  SharedPosterior condition(const Vector& z) const;

 private:
  Evaluation evaluate(const SharedTargets::Likelihood& likelihood, const Vector& z, Request request,
                      bool derivatives) const;
  void with_jitter(const std::function<bool(double)>& attempt) const;

  SharedTargets targets_;
  Ties ties_;
};

}  // namespace kriga
