// The areas of a GeoJSON file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "raster/shapes.hpp"

namespace kriga::raster {

struct Area {
  std::vector<Polygon> polygons = {};
  /// As text, without those that are null. A feature's own id is among them.
  std::map<std::string, std::string> properties = {};
};

struct Mask {
  std::vector<Area> areas;
  Box box;
  std::optional<int> epsg;  ///< If the file names one.
};

/// Points and lines are passed over. Throws `FileError` or `DataError`.
Mask read_mask(const std::string& path);

/// The code in EPSG:28992, in 28992, or in the OGC's names for it.
std::optional<int> epsg_code(std::string_view name);

}  // namespace kriga::raster
