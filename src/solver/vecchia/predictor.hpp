// A prediction is the trend, and what the neighbours leave of it. With B their bases and λ their
// weights, its mean is bᵀc + λᵀ(y − Bc), and its variance k** − λᵀk + |F⁻¹(b − Bᵀλ)|².
#pragma once

#include "solver/vecchia/correction.hpp"

namespace kriga::vecchia {

class Blocks;

struct Predictor {
  std::shared_ptr<const Field> field;
  std::shared_ptr<const Trend> trend;
  Index neighbors = 0;
  std::shared_ptr<const Correction> correction = {};  ///< Of the means at new points, if any.
  /// As in `SolverReport`; see shared_kriging.hpp.
  Index shared_neighbors = 0;
  std::shared_ptr<const Blocks> blocks = {};

  /// Sets those two, once the rest is final. With no blocks, it is patches that share.
  void share(Index shared, Index block_count);
  Kriging kriging(Index extra = 0) const { return {*field, trend->split, neighbors, extra}; }
  /// β
  Vector coefficients() const;
  /// k*ᵀα at each point, or 0.
  Vector corrected_part(const Points& points) const;
};

/// One column a point, in the space of the field's index.
Matrix places_of(const Field& field, const Rows& rows);

/// Predictions, one entry or column a point.
struct Kriged {
  Moments moments;
  Vector local_variance;  ///< For a known c.
  Matrix doubts;          ///< F⁻¹(b − Bᵀλ), if they were asked for.
};

/// How much of that is wanted.
enum class Detail { means, variances, doubts };

/// With a system for each point.
Kriged krige(const Predictor& predictor, const Rows& rows, Detail detail = Detail::variances);
Kriged krige_slopes(const Predictor& predictor, const Rows& rows, const Rows& direction);

}  // namespace kriga::vecchia
