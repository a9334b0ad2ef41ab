// A rectangle of square cells, and which of them lie in an area or near some sites. A cell stands
// for its centre, and is numbered along each row from the north-west corner.
#pragma once

#include "kriga/matrix.hpp"
#include "raster/shapes.hpp"

namespace kriga::raster {

/// Cells' numbers, ascending.
using Cells = std::vector<Index>;

class Frame {
 public:
  /// The least that covers the box and has its edges at multiples of `cell` from `origin`. Throws
  /// `LimitError` where no map could have so many rows or columns.
  Frame(const Box& box, double cell, const Point& origin = Point::Zero());

  double cell() const { return cell_; }
  Index width() const { return std::ssize(easts_); }
  Index height() const { return std::ssize(norths_); }
  Point north_west() const { return north_west_; }
  Point center(Index cell) const { return {easts_[cell % width()], norths_[cell / width()]}; }
  /// The one that holds a point of the box.
  Index cell_at(const Point& point) const;

  /// Each throws `LimitError` before it takes long.
  Cells all() const;
  /// A centre on the edge between two areas is in one of them.
  Cells inside(const std::vector<Polygon>& polygons) const;
  /// On the sphere, distances are in degrees of latitude.
  Cells near(const Cells& cells, std::vector<Point> sites, double reach, bool on_sphere) const;

  /// Throws `LimitError` for more cells than a map may have.
  void check_count(double cells) const;

 private:
  /// The first whose centre is at or beyond this.
  Index column_from(double east) const;
  Index row_from(double north) const;

  double cell_;
  Point north_west_;
  std::vector<double> easts_, norths_;  ///< Of the centres.
};

}  // namespace kriga::raster
