// The scale on which y is modelled: z = forward(y) is Gaussian given the function.
#pragma once

#include "kriga/options.hpp"

namespace kriga {

struct Normal {
  double mean = 0;
  double variance = 0;
};

class Scale {
 public:
  virtual ~Scale() = default;

  /// Rising, and −∞ for a value below all that the scale takes.
  virtual double forward(double y) const = 0;
  virtual double inverse(double z) const = 0;
  /// dy/dz, at y.
  virtual double stretch(double y) const = 0;

  /// Of inverse(z).
  virtual double mean(Normal z) const = 0;
  virtual double sd(Normal z) const = 0;
  /// E|inverse(a) − inverse(b)|, for independent a and b.
  virtual double mean_distance(Normal a, Normal b) const = 0;
};

/// `automatic` is y's own.
const Scale& scale_of(Transform transform);

}  // namespace kriga
