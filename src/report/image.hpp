#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kriga/matrix.hpp"
#include "report/ticks.hpp"

namespace kriga::report {

using Color = std::array<std::uint8_t, 4>;  ///< Red, green, blue, opacity.

/// A PNG as a data: address. Pixel (i, j) lies i from the left and j from the bottom.
std::string image_address(Index width, Index height,
                          const std::function<Color(Index, Index)>& pixel);

/// Colours for values. Each palette grows lighter or darker throughout, so it survives grey print.
class ColorScale {
 public:
  enum class Palette { value, uncertainty, chance };

  /// Spans the finite values but for a few extremes, which would wash out the rest.
  ColorScale(const Vector& values, Palette palette, bool logarithmic = false);

  /// Transparent for NaN.
  Color operator()(double value) const { return at(position(value)); }
  /// From 0 to 1 along the scale.
  double position(double value) const;
  Color at(double position) const;
  std::vector<Tick> ticks() const;
  /// Of equal width along the scale. A chance has so few that the eye can count them.
  int shades() const { return palette_ == Palette::chance ? 10 : 96; }

 private:
  Palette palette_;
  bool logarithmic_;
  double low_ = 0;
  double high_ = 1;
};

std::string css_color(const Color& color);

}  // namespace kriga::report
