// Points and areas, east first and north second.
#pragma once

#include <Eigen/Geometry>
#include <vector>

namespace kriga::raster {

using Point = Eigen::Vector2d;
using Box = Eigen::AlignedBox2d;
/// Its last point is joined to its first.
using Ring = std::vector<Point>;
/// An outline, and then its holes.
using Polygon = std::vector<Ring>;

inline Box box_of(const std::vector<Point>& points) {
  Box box;
  for (const Point& point : points) box.extend(point);
  return box;
}

/// Whether these could be longitudes and latitudes.
inline bool could_be_degrees(const Box& box) {
  return Box(Point(-360, -90.001), Point(360, 90.001)).contains(box);
}

}  // namespace kriga::raster
