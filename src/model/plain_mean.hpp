// What a model has to beat: the same prediction for every row, whatever its inputs.
#pragma once

#include "model/specification.hpp"

namespace kriga {

/// The training rows, of which the plain prediction is a weighted mean.
struct PlainRows {
  explicit PlainRows(const Specification& specification);

  /// As `Prediction::plain`, in one row.
  Matrix mean() const { return bounded(center); }
  /// With no class quite ruled out.
  Matrix bounded(const Matrix& means) const;

  Vector weights;
  Eigen::RowVectorXd center;
  Matrix pulls;  ///< Each row's weight times its distance from the centre.
};

}  // namespace kriga
