#include "report/image.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "report/html.hpp"

namespace {

/// zlib packs these images far tighter than stb's own compressor.
unsigned char* deflate_for_png(unsigned char* bytes, int size, int* packed_size, int /*quality*/) {
  uLongf room = compressBound(size);
  auto* packed = static_cast<unsigned char*>(std::malloc(room));
  if (packed == nullptr || compress2(packed, &room, bytes, size, /*level=*/3) != Z_OK) {
    std::free(packed);
    return nullptr;
  }
  *packed_size = static_cast<int>(room);
  return packed;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS deflate_for_png
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

namespace kriga::report {
namespace {

// Even steps along Matplotlib's viridis, by van der Walt and Smith (CC0); then from pale to purple,
// and from pale through orange to red.
constexpr std::array<std::array<std::uint32_t, 9>, 3> palettes = {
    {{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
     {0xeef1f7, 0xd8deee, 0xbfc8e4, 0xa7afd8, 0x9393ca, 0x8276b8, 0x7257a2, 0x5e3786, 0x431a62},
     {0xdfeaf0, 0xefeed8, 0xfbe8ad, 0xfbcd7c, 0xf7a553, 0xec7538, 0xd4462a, 0xab2326, 0x770d20}}};

std::string base64(std::string_view bytes) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < count; ++k) group |= (bytes[at + k] & 0xFFU) << (16 - 8 * k);
    for (std::size_t k = 0; k < 4; ++k)
      text += k <= count ? alphabet[group >> (18 - 6 * k) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string image_address(Index width, Index height,
                          const std::function<Color(Index, Index)>& pixel) {
  std::vector<Color> pixels;
  for (Index j = height - 1; j >= 0; --j) {
    for (Index i = 0; i < width; ++i) pixels.push_back(pixel(i, j));
  }
  // With as few colours as these, runs of whole pixels pack better than their differences.
  stbi_write_force_png_filter = 0;
  std::string png;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  };
  stbi_write_png_to_func(append, &png, static_cast<int>(width), static_cast<int>(height), 4,
                         pixels.data(), 0);
  return "data:image/png;base64," + base64(png);
}

ColorScale::ColorScale(const Vector& values, Palette palette, bool logarithmic)
    : palette_(palette), logarithmic_(logarithmic) {
  std::vector<double> sorted;
  for (const double value : values) {
    if (std::isfinite(value) && (!logarithmic || value > 0)) sorted.push_back(value);
  }
  if (sorted.empty()) sorted.push_back(1);
  const Index extremes = std::ssize(sorted) / 500;
  const auto at_rank = [&](Index rank) {
    std::ranges::nth_element(sorted, sorted.begin() + rank);
    return sorted[rank];
  };
  low_ = at_rank(extremes);
  high_ = at_rank(std::ssize(sorted) - 1 - extremes);
  if (low_ == high_) high_ += low_ == 0 ? 1 : std::abs(low_);
}

double ColorScale::position(double value) const {
  const double share = logarithmic_ ? std::log(value / low_) / std::log(high_ / low_)
                                    : (value - low_) / (high_ - low_);
  return std::clamp(share, 0.0, 1.0);
}

Color ColorScale::at(double position) const {
  if (std::isnan(position)) return {};
  const double last = shades() - 1;
  const auto& stops = palettes.at(static_cast<std::size_t>(palette_));
  const double along = std::min(std::floor(position * shades()), last) / last * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(along), stops.size() - 2);
  const auto channel = [&](int shift) {
    return static_cast<std::uint8_t>(std::lround(std::lerp(
        stops.at(below) >> shift & 0xFF, stops.at(below + 1) >> shift & 0xFF, along - below)));
  };
  return {channel(16), channel(8), channel(0), 0xFF};
}

std::vector<Tick> ColorScale::ticks() const {
  if (!logarithmic_ || high_ < 10 * low_) return number_ticks(low_, high_, 6);
  const double decades = std::log10(high_ / low_);
  std::vector<Tick> ticks;
  for (double power = std::floor(std::log10(low_)); power <= std::log10(high_);
       power += std::ceil(decades / 5)) {
    for (const double factor : {1.0, 2.0, 5.0}) {
      const double value = factor * std::pow(10.0, power);
      if (value >= low_ && value <= high_ && (factor == 1 || decades < 2)) {
        ticks.push_back({value, rounded(value)});
      }
    }
  }
  return ticks;
}

std::string css_color(const Color& color) {
  return fmt::format("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]);
}

}  // namespace kriga::report
