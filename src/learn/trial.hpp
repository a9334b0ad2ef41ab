#pragma once

#include <memory>
#include <vector>

#include "inference/inference.hpp"
#include "learn/optimizer.hpp"
#include "learn/parameter_space.hpp"

namespace kriga {

/// Without this much jitter, rounding makes the objective of noise-free data too rough to climb.
constexpr double learning_jitter = 1e-14;

/// One kernel on its way from one start to an optimum.
struct Trial {
  std::shared_ptr<const ParameterSpace> space;
  Ascent ascent = {};
  Index rows = 0;      ///< That `ascent` was run on; 0 if it is only a start.
  double penalty = 0;  ///< For the kernel's complexity.
  std::shared_ptr<const StandIns> stand_ins =
      nullptr;  ///< Of those rows, unless they are Gaussian.

  Vector theta() const { return space->to_theta(ascent.z); }
  const std::shared_ptr<const Program>& program() const { return space->program(); }
  ExpressionPointer kernel() const { return program()->with_values(theta()); }
  double score() const {
    return ascent.at.ok ? ascent.at.value - penalty : -std::numeric_limits<double>::infinity();
  }
};

/// Sorts the trials, and drops those that failed or found the same optimum as a better one.
void rank(std::vector<Trial>& trials);

/// The symmetric root of the covariance of z at a trial's optimum.
Matrix covariance_root(const Trial& trial);
/// Each learned parameter with its 95% interval, from the curvature at the optimum.
std::vector<Estimate> estimates_of(const Trial& trial, bool with_prior);

/// The objective that one trial climbs, on one set of rows.
class Criterion {
 public:
  Criterion(std::shared_ptr<const ParameterSpace> space, const std::shared_ptr<const Dataset>& data,
            const SolverNeeds& needs, bool with_prior, const StandIns* start = nullptr,
            Folds held_out = {});

  Evaluation operator()(const Vector& z, bool with_derivatives);
  Ascent climb(const Vector& start, const AscentOptions& options,
               const std::function<void()>& on_evaluation);
  /// The function at each row, given the others. Empty where z cannot be evaluated.
  Moments cavities(const Vector& z);
  std::shared_ptr<const StandIns> stand_ins() const { return evidence_.stand_ins(); }

 private:
  /// Its curvature may be thin.
  Evaluation evaluate(const Vector& z, bool with_derivatives);

  std::shared_ptr<const ParameterSpace> space_;
  Evidence evidence_;
  bool with_prior_;
  Folds held_out_;
  bool is_wide_;
  double jitter_ = learning_jitter;
};

}  // namespace kriga
