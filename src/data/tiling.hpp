// A map or a series, cut into boxes that hold about as many rows each.
//
// A tile keeps the rows of its box and of a margin around it. Its say in a prediction fades across
// the inner half of that margin, so that predictions are continuous, and no tile speaks of a point
// near which it lacks rows.
#pragma once

#include <vector>

#include "kriga/data.hpp"

namespace kriga {

/// A row that has a part in a tile, for each such pair.
struct Shares {
  Eigen::VectorX<Index> row;
  Eigen::VectorX<Index> tile;
  Vector weight;
};

struct Tiling {
  std::vector<Column> columns;  ///< Along which it is cut: a place, a time, or both.
  Vector units;                 ///< Of each axis. A latitude and a longitude make three.
  Matrix lows;                  ///< One row a tile, in those units. The outer boxes have no end.
  Matrix highs;
  Vector margins;

  Index size() const { return margins.size(); }
  /// The tiles that keep each row, with a weight of 1 in its own and 0 in the others. None keeps a
  /// row that lacks one of the columns.
  Shares of_rows(const Inputs& x) const;
  /// The tiles that predict each point, with weights that add up to 1. A point that lacks one of
  /// the columns goes to the tile `size()`, which is the caller's to provide.
  Shares of_points(const Inputs& x) const;
};

/// Into so many tiles, or fewer if rows share their places, by a uniform sample of the rows. Throws
/// `UsageError` for columns that are neither a map nor a series.
Tiling cut_into_tiles(const Inputs& sample, Index count);

}  // namespace kriga
