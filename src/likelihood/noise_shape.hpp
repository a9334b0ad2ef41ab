// How the noise varies from row to row: the logarithm of its variance is a sum of effects, each of
// one thing that is known of the row.
#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// A broken line, which is flat beyond its ends. Labels have a knot each, and one for new labels.
struct NoiseEffect {
  static constexpr Index of_level = -1;  ///< The function's predicted value, on the modelled scale.
  static constexpr Index of_bar = -2;    ///< 1 for a row with an error bar, and otherwise 0.

  Index source = of_level;  ///< An input column, or one of those.
  Vector knots = {};        ///< Two or more, rising.
  Vector values = {};

  /// The knot at or before a value, but never the last; and how far it is from there to the next.
  std::pair<Index, double> locate(double value) const;
  double at(double value) const;
};

/// What the effects may be of, at some rows.
struct NoiseSources {
  const Matrix& x;
  const Vector& level;
  const Vector& y_error;  ///< NaN, or empty, for no bar.

  double at(Index row, Index source) const;
};

struct NoiseShape {
  std::vector<NoiseEffect> effects;

  bool uses(Index source) const;
  double factor(const NoiseSources& sources, Index row) const;
  /// That multiply the noise's variance; empty where there are no effects.
  Vector factors(const NoiseSources& sources) const;
};

}  // namespace kriga
