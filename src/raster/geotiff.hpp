#pragma once

#include <optional>
#include <string>

#include "raster/frame.hpp"

namespace kriga::raster {

struct Band {
  std::string name;
  std::vector<float> values = {};
  std::vector<std::string> labels = {};  ///< If there are any, the values are positions in them.
};

struct Crs {
  int epsg = 0;
  bool in_degrees = false;
};

/// The file's bytes. Each band has a value for each of `cells`, and the rest are NaN, for no data.
std::string geotiff(const Frame& frame, const Cells& cells, const std::vector<Band>& bands,
                    const std::optional<Crs>& crs);

}  // namespace kriga::raster
