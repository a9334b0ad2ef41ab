#pragma once

#include <limits>
#include <string>

#include "kriga/matrix.hpp"
#include "report/image.hpp"

// The SVG for what lies inside a plot's frame. Each mark takes a bounded number of bytes, however
// many points it stands for, and passes over those that are not finite.

namespace kriga::report {

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  Range& cover(const Vector& values);
  /// Wider by this share at each end, and never empty.
  Range padded(double share) const;
  double span() const { return high - low; }
  double share(double value) const { return (value - low) / span(); }
};

/// The frame is this many units wide and high, whatever its shape on the screen.
inline constexpr int frame_units = 4000;

struct Frame {
  Range x;
  Range y;
};

/// Lines and bands take x ascending. `style` is a class in the style sheet.
std::string line_mark(const Frame& frame, const Vector& x, const Vector& y, std::string_view style);
std::string band_mark(const Frame& frame, const Vector& x, const Vector& lower,
                      const Vector& upper);
/// An upright stroke at each x.
std::string strokes_mark(const Frame& frame, const Vector& x, const Vector& lower,
                         const Vector& upper, std::string_view style);
/// Short strokes along the bottom edge.
std::string rug_mark(const Frame& frame, const Vector& x);
/// Dots, or past a few thousand an image of their density.
std::string points_mark(const Frame& frame, const Vector& x, const Vector& y,
                        std::string_view style);
/// Dots with a tail on the side where the true value lies.
std::string limits_mark(const Frame& frame, const Vector& x, const Vector& y, bool at_most);
/// Squares, on the frame's edge for those that lie beyond it.
std::string strays_mark(const Frame& frame, const Vector& x, const Vector& y);
/// Dots coloured by value, or past a few thousand an image of local means.
std::string tinted_points_mark(const Frame& frame, const Vector& x, const Vector& y,
                               const Vector& values, const ColorScale& colors);
/// Fills the frame, with pixels as for `image_address`.
std::string image_mark(Index width, Index height, const std::function<Color(Index, Index)>& pixel);
/// Fills the frame: `values(i, j)` lies i cells from the left and j from the bottom.
/// `opacity` is empty, or of the same shape and from 0 to 1.
std::string field_mark(const Matrix& values, const ColorScale& colors, const Matrix& opacity = {});

}  // namespace kriga::report
