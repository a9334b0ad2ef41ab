// A model's predictions over the cells of a map.
#pragma once

#include <vector>

#include "report/sightings.hpp"
#include "report/slice.hpp"

namespace kriga::report {

/// The frame of a map, in the units of its two columns, and true to the ground for a place.
struct Canvas {
  Canvas(const Inputs& training, const Layout& layout);

  Matrix spots;  ///< Of each row, across and up. Longitudes run on over the date line.
  Frame frame;
  double aspect = 1;
};

/// Each vector has an entry a cell, across and then up, and NaN where nothing is painted.
///
/// An input that is known only at the sites is taken to be that of one of the nearest few, the
/// nearer the likelier; or far from all, that of any site.
/// The prediction is the mixture over those, so its sd has the doubt about the
/// input in it; and at a site it is the site's own.
struct Surface {
  /// From predictions in about so many painted cells. If those are coarse, finer ones lie between.
  Surface(const Posterior& model, const Layout& layout, const Canvas& canvas, const Slice& slice,
          Index painted, const std::vector<double>& thresholds = {});

  Matrix grid(const Vector& values) const { return values.reshaped(width, height); }

  Index width = 0;
  Index height = 0;
  /// From 0 to 1. Over a place it falls to 0 far from all sites, and otherwise it is low where the
  /// data say little.
  Vector opacity;
  Vector mean;
  Vector sd;           ///< Of that mean.
  Matrix above;        ///< A column a threshold.
  Matrix probability;  ///< A column a class, where there are over two.
};

}  // namespace kriga::report
