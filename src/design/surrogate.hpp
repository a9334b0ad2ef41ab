// A zero-mean process given some values, made for an inner loop: it predicts a batch of points with
// two products of matrices, takes gradients back to the points with a third, and grows by a row.
#pragma once

#include "kernel/tile_program.hpp"

namespace kriga::design {

/// What a surrogate says of a batch of points.
struct Forecast {
  Points points;
  Matrix whitened;  ///< L⁻¹ K(runs, points)
  Vector mean;
  Vector variance;
};

class Surrogate {
 public:
  /// The kernel's terms are stationary. `noise` is a variance.
  Surrogate(TileProgram kernel, double noise, Matrix features, const Vector& values);

  double noise() const { return noise_; }
  Forecast at(const Matrix& features) const;
  Vector mean_at(const Matrix& features) const;
  /// Between the points of two forecasts: all pairs, or those in the same position.
  Matrix covariance(const Forecast& a, const Forecast& b) const;
  Vector paired_covariance(const Forecast& a, const Forecast& b) const;
  /// The gradient by each point's features of by_mean · mean + whitenedᵀ · by_whitened, one row a
  /// point. For a variance, `by_whitened` is −2 `whitened`.
  Matrix gradient(const Forecast& at, const Vector& by_mean, Matrix by_whitened) const;
  /// Takes a run as having given just what was expected: no mean moves, and the doubt falls.
  void expect(const Matrix& features);

 private:
  TileProgram kernel_;
  double noise_;
  double prior_ = 0;
  Matrix features_;
  Points points_;
  Matrix whitener_;  ///< L⁻¹
  Vector residual_;  ///< L⁻¹ values
};

}  // namespace kriga::design
