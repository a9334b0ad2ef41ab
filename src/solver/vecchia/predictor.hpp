// A prediction is the trend, and what the neighbours leave of it. With B their bases and λ their
// weights, its mean is bᵀc + λᵀ(y − Bc), and its variance k** − λᵀk + |F⁻¹(b − Bᵀλ)|².
#pragma once

#include "solver/vecchia/correction.hpp"

namespace kriga::vecchia {

struct Predictor {
  std::shared_ptr<const Field> field;
  std::shared_ptr<const Trend> trend;
  Index neighbors = 0;
  std::shared_ptr<const Correction> correction = {};  ///< Of the means at new points, if any.

  Kriging kriging(Index extra = 0) const { return {*field, trend->split, neighbors, extra}; }
  /// β
  Vector coefficients() const;
};

/// Predictions, one entry or column a point.
struct Kriged {
  Moments moments;
  Vector local_variance;  ///< For a known c.
  Matrix doubts;          ///< F⁻¹(b − Bᵀλ), if they were asked for.
};

Kriged krige(const Predictor& predictor, const Rows& rows, bool with_doubts = false);
Kriged krige_slopes(const Predictor& predictor, const Rows& rows, const Rows& direction);

}  // namespace kriga::vecchia
