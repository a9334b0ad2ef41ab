// The targets' predictions over the points at which x may be, computed once for all observations.
#pragma once

#include <functional>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga::inversion {

/// One row a point and one column a target, on the modelled scale.
struct Forecast {
  Matrix mean;
  Matrix variance;
};
using Forecaster = std::function<Forecast(const Matrix& points)>;

struct Box {
  Vector low;
  Vector high;
};

struct Surface {
  /// Over candidates.
  Surface(Matrix candidates, const Forecaster& forecaster);
  /// Over the centres of a grid's cells. The variance includes that of the mean within a cell, so
  /// that no peak can fall between two points.
  Surface(const Box& box, std::vector<Index> cells, const Forecaster& forecaster);

  Index size() const { return points.rows(); }
  /// How far apart neighbours along an axis are in the list of points.
  Index stride(Index axis) const;
  Index position(Index point, Index axis) const { return point / stride(axis) % shape[axis]; }
  /// Of the grid.
  Index cell_of(const Vector& x) const;

  Matrix points;
  std::vector<Index> shape;  ///< Empty for candidates.
  Vector widths;             ///< Of a cell; zeros for candidates.
  Forecast forecast;
  /// For each axis, how far the means move from cell to cell where they are steep, in sds.
  Vector coarseness;
};

/// A grid of at most so many cells, refined until the means move by a fraction of an sd a cell.
Surface fine_surface(const Box& box, double most_cells, const Forecaster& forecaster);

}  // namespace kriga::inversion
