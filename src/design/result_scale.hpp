// The scale on which a surrogate models a target. With t the share of the way from the best result
// to the worst, it is −log(1 + (e^bend − 1) t)/bend, standardised: a positive bend draws in a tail
// of bad results, a negative one a peak of good ones, and 0 leaves them as they are.
#pragma once

#include "kriga/matrix.hpp"

namespace kriga::design {

class ResultScale {
 public:
  /// For results of which the largest is the best.
  ResultScale(const Vector& results, double bend);

  /// Rising, and straight beyond the results.
  double operator()(double result) const;
  /// Those results on this scale.
  const Vector& values() const { return values_; }
  /// The logarithm of the slope at each, up to a constant. The extremes take that of their
  /// neighbours, or else the likelihood would grow without bound as the scale bends at one run.
  const Vector& log_slopes() const { return log_slopes_; }

 private:
  double best_;
  double width_;
  double bend_;
  double rate_;
  double center_ = 0;
  double spread_ = 1;
  Vector values_;
  Vector log_slopes_;
};

}  // namespace kriga::design
