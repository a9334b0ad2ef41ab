// One model for more rows than a machine holds, a tile at a time: see data/tiling.hpp.
//
// The fit of a pilot, some thousands of the rows, has made every choice. Its heaviest member then
// goes on to all rows, with
//
//     log p(y | θ) ≈ Σ over the tiles of log p(the rows of the tile's box | θ)
//
// and one more term for a thin sample of the whole, which alone shows what is wider than a tile.
// Each term is a true likelihood, so that the gradient vanishes at the true θ on average.
//
// Nothing here changes, and no call depends on an earlier one: any may run anywhere, or again.
#pragma once

#include <functional>

#include "model/model.hpp"

namespace kriga {

/// What the pilot's model makes of each of a tile's rows.
struct Findings {
  Vector levels;  ///< As `Specification::levels`; 0 where the noise has no use for it.
  Eigen::VectorXi is_a_mistake;  ///< 1 or 0.
};

class TiledFit {
 public:
  static constexpr Index answer_width = 5;

  /// Throws `UnsupportedError` for a model that is not one function of the rows' values.
  explicit TiledFit(const Model& pilot);

  /// In the pilot's columns and classes. Every row must count.
  Observations rows_of(const Inputs& x, const Targets& y, const RowFacts& facts) const;
  Findings examine(Observations rows) const;

  /// One term of the log likelihood, with its gradient and curvature.
  Evaluation evaluate(Observations rows, const Findings& findings, const Vector& theta) const;
  /// θ at the top of their sum, which is of so many rows.
  Vector learn(const std::function<std::vector<Evaluation>(const Vector&)>& terms_at,
               Index rows) const;
  Kernel kernel(const Vector& theta) const;
  double noise(const Vector& theta) const { return noise_of(*pattern_.program(), theta); }

  /// What one tile says of some points, a row each, in a form that `blend` can average.
  Matrix predict(Observations rows, const Findings& findings, const Vector& theta,
                 const Inputs& points, const Vector& y_error) const;
  /// Row k of `answers` has `weights[k]` of the say at the point `owners[k]`.
  Prediction blend(const Inputs& points, const Eigen::VectorX<Index>& owners, const Vector& weights,
                   const Matrix& answers, const Vector& theta, const PredictOptions& options) const;

 private:
  Specification of_rows(Observations rows, const Findings& findings, const Vector& theta) const;

  Specification pattern_;  ///< The pilot's, with one member.
};

}  // namespace kriga
