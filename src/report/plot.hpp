#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernel/warp.hpp"
#include "kriga/data.hpp"
#include "kriga/provenance.hpp"
#include "report/marks.hpp"

namespace kriga::report {

/// The column with its unit, or its zone, after its name.
Column axis_of(const Provenance& provenance, Column column);

/// A figure with two axes, which grow to hold whatever is drawn unless they are fixed.
///
/// Only the marks stretch with the page. Ticks are placed in percent and lettered in pixels, so
/// that they are as legible on a phone as on a desk.
///
///     Plot({"month", ColumnKind::time}, {"co2"}).band(t, low, high).line(t, mean).html("Fit")
class Plot {
 public:
  enum class Shape { wide, half, strip, panel, square };

  /// A column gives an axis its title and its kind of ticks. `warp` is of the x axis, for all
  /// but the marks of maps.
  Plot(Column x, Column y, Shape shape = Shape::wide, Warp warp = {});

  /// `style` is a class in the style sheet. A mark with a `legend` is listed above the frame.
  Plot& line(const Vector& x, const Vector& y, const std::string& legend = "",
             const std::string& style = "mean");
  Plot& band(const Vector& x, const Vector& lower, const Vector& upper,
             const std::string& legend = "");
  Plot& strokes(const Vector& x, const Vector& lower, const Vector& upper,
                const std::string& legend = "", const std::string& style = "range");
  Plot& points(const Vector& x, const Vector& y, const std::string& legend = "",
               const std::string& style = "data");
  Plot& limits(const Vector& x, const Vector& y, bool at_most, const std::string& legend);
  /// These alone do not stretch the axes.
  Plot& strays(const Vector& x, const Vector& y, const std::string& legend);
  Plot& rug(const Vector& x);
  /// Beside points of a fixed frame. Those that would overlap are left out.
  Plot& names(const Vector& x, const Vector& y, const std::vector<std::string>& texts);
  /// The colour of the marks that follow, if their style has none.
  Plot& pen(const Color& color);
  /// Fills the frame with an image, as `field` does.
  Plot& picture(Index width, Index height, std::function<Color(Index, Index)> pixel);

  /// These two add a colour bar. A field fills the frame, so it needs both axes fixed.
  Plot& field(const Matrix& values, const ColorScale& colors, const Matrix& opacity = {});
  Plot& tinted_points(const Vector& x, const Vector& y, const Vector& values,
                      const ColorScale& colors);

  Plot& fix_x(const Range& range);
  Plot& fix_y(const Range& range);
  Plot& without_y_ticks();
  Plot& without_ticks();
  /// The frame's width over its height, for `Shape::square`.
  Plot& aspect(double ratio);

  std::string html(std::string_view title, std::string_view caption = "") const;

 private:
  using Mark = std::function<std::string(const Frame&)>;

  Plot& add(Mark mark, const std::string& legend, const std::string& style, std::string_view key);
  std::string color_bar() const;

  Column x_;
  Column y_;
  Shape shape_;
  Warp warp_;
  double aspect_ = 1;
  Frame covered_;
  std::optional<Range> fixed_x_;
  std::optional<Range> fixed_y_;
  std::vector<Mark> marks_;
  std::string legend_html_;
  std::string names_svg_;
  std::string pen_;  ///< An attribute, or empty.
  std::optional<ColorScale> colors_;
};

}  // namespace kriga::report
