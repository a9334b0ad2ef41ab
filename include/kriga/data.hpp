#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

enum class ColumnKind {
  number,
  time,       ///< Days since 1970-01-01 00:00 UTC.
  label,      ///< Positions in `Column::labels`.
  latitude,   ///< Degrees. With a longitude it is a place, at chordal distances in km.
  longitude,  ///< Degrees.
};

/// A number's part in a place on a plane, all in one unit. Usual names need no mark.
enum class Coordinate { none, east, north, depth };

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::vector<std::string> labels = {};
  Coordinate coordinate = Coordinate::none;
};

/// Points, one a row. Any Eigen matrix converts to it; a vector is one input column.
///
/// Where both the training inputs and the new ones have named columns, they are matched by name
/// (others are ignored) and labels by their text. Otherwise they are matched by position.
///
/// NaN is a missing input. Fits and predictions average over its likely values.
struct Inputs {
  Matrix values;
  std::vector<Column> columns;  ///< Empty for plain numbers, which are then x0, x1, …
  /// For messages, each row's line in its file, or else −1 − its position; may be empty.
  std::vector<Index> lines;

  Inputs() = default;
  template <typename Derived>
  Inputs(const Eigen::DenseBase<Derived>& points, std::vector<Column> named = {})
      : values(points), columns(std::move(named)) {}

  Index rows() const { return values.rows(); }
};

/// Observed values, one column a target. Any Eigen vector or matrix converts to it.
/// NaN means "not observed". A single target's fit leaves such a row out, with a warning.
struct Targets {
  Matrix values;
  std::vector<std::string> names;  ///< Empty means y, or y0, y1, …
  /// Empty, or a list for each target. Where that is not empty, the values are positions in it.
  std::vector<std::vector<std::string>> classes;

  Targets() = default;
  template <typename Derived>
  Targets(const Eigen::DenseBase<Derived>& observed, std::vector<std::string> named = {})
      : values(observed), names(std::move(named)) {}
};

}  // namespace kriga
