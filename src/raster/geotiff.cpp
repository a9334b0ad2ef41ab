#include "raster/geotiff.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <array>
#include <cstdint>
#include <limits>
#include <memory>

#include "kriga/error.hpp"
#include "numeric/threads.hpp"

namespace kriga::raster {
namespace {

/// GeoTIFF's tags, and GDAL's.
enum Tag : std::uint32_t {
  pixel_scale = 33550,
  tie_point = 33922,
  geo_keys = 34735,
  gdal_metadata = 42112,
  gdal_no_data = 42113,
};

/// What libtiff writes to, since it seeks and an output may be a pipe.
struct MemoryFile {
  std::string bytes;
  std::size_t position = 0;

  static MemoryFile& of(thandle_t handle) { return *static_cast<MemoryFile*>(handle); }

  static tmsize_t write(thandle_t handle, void* data, tmsize_t size) {
    MemoryFile& file = of(handle);
    const auto count = static_cast<std::size_t>(size);
    try {
      file.bytes.resize(std::max(file.bytes.size(), file.position + count));
    } catch (const std::bad_alloc&) {
      return -1;
    }
    std::copy_n(static_cast<const char*>(data), count, file.bytes.data() + file.position);
    file.position += count;
    return size;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    MemoryFile& file = of(handle);
    return file.position = offset + (from == SEEK_SET   ? 0
                                     : from == SEEK_CUR ? file.position
                                                        : file.bytes.size());
  }

  TIFF* open(const char* mode) {
    return TIFFClientOpen(
        "the GeoTIFF", mode, this, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, write,
        seek, [](thandle_t) { return 0; },
        [](thandle_t handle) { return toff_t{of(handle).bytes.size()}; }, nullptr, nullptr);
  }
};

void check(bool done) {
  if (!done) throw FileError("the GeoTIFF could not be made");
}

/// Twice over, as GDAL reads it.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      result += c == '&' ? "&amp;amp;" : c == '<' ? "&amp;lt;" : "&amp;gt;";
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

std::string band_names(const std::vector<Band>& bands) {
  std::string xml = "<GDALMetadata>\n";
  for (std::size_t b = 0; b < bands.size(); ++b) {
    xml += fmt::format("<Item name=\"DESCRIPTION\" sample=\"{}\" role=\"description\">{}</Item>\n",
                       b, escaped(bands[b].name));
    for (std::size_t k = 0; k < bands[b].labels.size(); ++k) {
      xml += fmt::format("<Item name=\"CLASS_{}\" sample=\"{}\">{}</Item>\n", k, b,
                         escaped(bands[b].labels[k]));
    }
  }
  return xml + "</GDALMetadata>";
}

void set_place(TIFF* tiff, const Frame& frame, const std::optional<Crs>& crs) {
  const std::array scale = {frame.cell(), frame.cell(), 0.0};
  const std::array tie = {0.0, 0.0, 0.0, frame.north_west().x(), frame.north_west().y(), 0.0};
  check(TIFFSetField(tiff, pixel_scale, 3, scale.data()) == 1);
  check(TIFFSetField(tiff, tie_point, 6, tie.data()) == 1);
  if (!crs) return;
  using Key = std::array<std::uint16_t, 4>;
  const auto key = [](int name, int value) {
    return Key{static_cast<std::uint16_t>(name), 0, 1, static_cast<std::uint16_t>(value)};
  };
  // The version and the count; geographic or projected; a pixel is an area; and the code.
  const std::array keys = {Key{1, 1, 0, 3}, key(1024, crs->in_degrees ? 2 : 1), key(1025, 1),
                           key(crs->in_degrees ? 2048 : 3072, crs->epsg)};
  check(TIFFSetField(tiff, geo_keys, 16, keys.data()) == 1);
}

void declare_tags(TIFF* tiff) {
  static std::string name = "GeoTIFF";
  const auto field = [](Tag tag, TIFFDataType type) {
    const unsigned char counted = type == TIFF_ASCII ? 0 : 1;
    return TIFFFieldInfo{tag, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM,
                         1,   counted,       name.data()};
  };
  const std::array fields = {field(pixel_scale, TIFF_DOUBLE), field(tie_point, TIFF_DOUBLE),
                             field(geo_keys, TIFF_SHORT), field(gdal_metadata, TIFF_ASCII),
                             field(gdal_no_data, TIFF_ASCII)};
  check(TIFFMergeFieldInfo(tiff, fields.data(), fields.size()) == 0);
}

}  // namespace

std::string geotiff(const Frame& frame, const Cells& cells, const std::vector<Band>& bands,
                    const std::optional<Crs>& crs) {
  constexpr Index most_bands = 65535;
  constexpr Index strip_cells = 16384;
  constexpr Index most_classic_cells = 500'000'000;  // Whose offsets have 32 bits.
  const Index count = std::ssize(bands);
  if (count > most_bands)
    throw LimitError(fmt::format("a GeoTIFF holds {} bands, and there are {}", most_bands, count));
  const Index width = frame.width();
  MemoryFile file;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
      file.open(width * frame.height() * count > most_classic_cells ? "w8" : "w"), TIFFClose);
  check(tiff != nullptr);
  const auto set = [&](std::uint32_t tag, Index value) {
    check(TIFFSetField(tiff.get(), tag, static_cast<int>(value)) == 1);
  };
  set(TIFFTAG_IMAGEWIDTH, width);
  set(TIFFTAG_IMAGELENGTH, frame.height());
  set(TIFFTAG_SAMPLESPERPIXEL, count);
  set(TIFFTAG_BITSPERSAMPLE, 32);
  set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
  set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
  set(TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  set(TIFFTAG_PREDICTOR, PREDICTOR_FLOATINGPOINT);
  set(TIFFTAG_ROWSPERSTRIP, 1 + strip_cells / width);
  const std::vector<std::uint16_t> extras(count, EXTRASAMPLE_UNSPECIFIED);
  check(TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, static_cast<int>(count - 1),
                     extras.data()) == 1);
  declare_tags(tiff.get());
  set_place(tiff.get(), frame, crs);
  check(TIFFSetField(tiff.get(), gdal_metadata, band_names(bands).c_str()) == 1);
  check(TIFFSetField(tiff.get(), gdal_no_data, "nan") == 1);

  std::vector<float> line(width);
  for (Index b = 0; b < count; ++b) {
    check_interrupt();
    for (Index row = 0, k = 0; row < frame.height(); ++row) {
      std::ranges::fill(line, std::numeric_limits<float>::quiet_NaN());
      for (; k < std::ssize(cells) && cells[k] < (row + 1) * width; ++k)
        line[cells[k] - row * width] = bands[b].values[k];
      check(TIFFWriteScanline(tiff.get(), line.data(), static_cast<std::uint32_t>(row),
                              static_cast<std::uint16_t>(b)) == 1);
    }
  }
  check(TIFFFlush(tiff.get()) == 1);
  tiff.reset();
  return std::move(file.bytes);
}

}  // namespace kriga::raster
