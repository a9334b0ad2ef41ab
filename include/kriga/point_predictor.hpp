#pragma once

#include <memory>
#include <span>

#include "kriga/posterior.hpp"

namespace kriga {

struct PointPrediction {
  double mean = 0;
  double sd_f = 0;
  double sd_y = 0;
};

/// Predicts one point at a time without allocating, locking or starting a thread, as a control loop
/// needs; only a thread's first call allocates. It averages the posterior's members, but its sds
/// leave out the small doubt about hyperparameters that a fit of many rows keeps in its one member.
///
/// A missing input, a monotone effect and a joint model go the way of `Posterior::predict`, which
/// does allocate.
///
/// It has working memory of its own, so each thread needs its own predictor.
class PointPredictor {
 public:
  /// Factorises the covariance, in O(n³). Throws `UnsupportedError` for a `features` term or a
  /// user's function, and `LimitError` past 20,000 rows over the root of the members' count.
  explicit PointPredictor(const Posterior& posterior);
  PointPredictor(PointPredictor&& other) noexcept;
  PointPredictor& operator=(PointPredictor&& other) noexcept;
  ~PointPredictor();

  /// `x` has one value for each of `Posterior::columns`. O(n), or off y's own scale O(n²).
  double mean(std::span<const double> x);
  /// O(n²)
  PointPrediction predict(std::span<const double> x);
  /// One row, with any columns that `Posterior::predict` takes. Matching them allocates.
  PointPrediction predict_row(const Inputs& point);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kriga
