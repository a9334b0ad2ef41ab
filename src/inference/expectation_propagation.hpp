// Expectation propagation (Minka 2001), on any solver.
//
// Each row has a Gaussian stand-in. A sweep asks the solver for each row's cavity, the function
// there given all the other stand-ins, and moves every stand-in at once towards the one that tilts
// its cavity as the row itself does. With Z_i the row's probability under its cavity, and Z̃_i its
// stand-in's,
//
//     log p(y | θ) ≈ log p(stand-ins | θ) + Σ log Z_i/Z̃_i.
//
// That is stationary at a fixed point. So its error is the square of the stand-ins', and its
// gradient is the solver's for the kernel and Σ ∂ log Z_i for the likelihood. One sweep costs what
// a Gaussian evaluation does, and the optimiser takes a step on most of them.
//
// Two things leave it a little short of stationary, and so the gradient a little out. The value is
// at the best β, while a cavity has β's doubt in it: about 0.01 for a constant mean. And an outlier
// gets a stand-in that narrows the function, where the row itself would widen it: about 0.1.
//
// A row of weight w is w copies with one stand-in, and its cavity keeps all but one of them.
#pragma once

#include <vector>

#include "inference/problem.hpp"

namespace kriga {

class Propagation {
 public:
  /// `start` may be of only the first rows, or null.
  Propagation(Problem problem, const StandIns* start);

  /// One sweep, which says in `Evaluation::doubt` how far the stand-ins still had to go.
  Evaluation sweep(Solver& solver, const Vector& theta, Request request);
  /// Sweeps without derivatives until the doubt is under this, or no longer falls.
  Evaluation settle(Solver& solver, const Vector& theta, double jitter, double tolerance);

  /// Those of the last sweep, before it moved them.
  const StandIns& stand_ins() const { return last_; }
  bool is_cold() const { return next_.values.size() < problem_.data->size(); }

 private:
  void bring_to(const Vector& theta);

  Problem problem_;
  StandIns last_;
  StandIns next_;
  Vector theta_;
  std::vector<Eigen::Vector2f> misfits_;  ///< Of each stand-in's pull and precision.
  double doubt_ = 0;
  double step_;
};

}  // namespace kriga
