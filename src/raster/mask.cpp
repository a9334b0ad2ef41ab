#include "raster/mask.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cell/text.hpp"
#include "kriga/error.hpp"

namespace kriga::raster {
namespace {

using Json = nlohmann::json;

/// Real files nest under ten deep, and deeper ones could exhaust the stack.
constexpr int deepest_nesting = 64;

const Json& member(const Json& object, const char* name) {
  static const Json none;
  return object.is_object() && object.contains(name) ? object[name] : none;
}

const Json& list(const Json& value, std::string_view what) {
  if (!value.is_array()) throw DataError(fmt::format("{} must be a list", what));
  return value;
}

void add_polygon(const Json& rings, Area& area) {
  Polygon polygon;
  for (const Json& positions : list(rings, "a polygon's coordinates")) {
    Ring& ring = polygon.emplace_back();
    for (const Json& at : list(positions, "a ring")) {
      if (!at.is_array() || at.size() < 2 || !at[0].is_number() || !at[1].is_number())
        throw DataError("a polygon must be a list of rings, each a list of [east, north]");
      ring.emplace_back(at[0].get<double>(), at[1].get<double>());
    }
    if (ring.size() < 3) throw DataError("a ring has fewer than three points");
  }
  if (!polygon.empty()) area.polygons.push_back(std::move(polygon));
}

void add_geometry(const Json& geometry, Area& area) {
  const Json& type = member(geometry, "type");
  if (type == "Polygon") {
    add_polygon(member(geometry, "coordinates"), area);
  } else if (type == "MultiPolygon") {
    for (const Json& rings : list(member(geometry, "coordinates"), "a MultiPolygon's coordinates"))
      add_polygon(rings, area);
  } else if (type == "GeometryCollection") {
    for (const Json& part : list(member(geometry, "geometries"), "'geometries'"))
      add_geometry(part, area);
  }
}

/// From a feature or a bare geometry.
void add_area(const Json& object, Mask& mask) {
  Area area;
  add_geometry(object.contains("geometry") ? object["geometry"] : object, area);
  if (area.polygons.empty()) return;
  const auto add = [&](const std::string& name, const Json& value) {
    if (value.is_null()) return;
    area.properties.emplace(name, value.is_string() ? value.get<std::string>() : value.dump());
  };
  if (const Json& properties = member(object, "properties"); properties.is_object()) {
    for (const auto& item : properties.items()) add(table::composed(item.key()), item.value());
  }
  add("id", member(object, "id"));
  for (const Polygon& polygon : area.polygons) mask.box.extend(box_of(polygon.front()));
  mask.areas.push_back(std::move(area));
}

Mask parse_mask(std::istream& file) {
  const auto check_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_nesting) throw DataError("it is nested too deeply to be GeoJSON");
    return true;
  };
  const Json root = Json::parse(file, check_depth, false);
  if (root.is_discarded()) {
    throw DataError(
        "it is not valid JSON. A mask is GeoJSON, which `ogr2ogr area.geojson area.shp` makes of "
        "other formats");
  }
  Mask mask;
  if (member(root, "type") == "FeatureCollection") {
    for (const Json& feature : list(member(root, "features"), "'features'"))
      add_area(feature, mask);
  } else {
    add_area(root, mask);
  }
  if (mask.areas.empty()) throw DataError("it holds no Polygon or MultiPolygon");
  const Json& name = member(member(member(root, "crs"), "properties"), "name");
  if (name.is_string()) mask.epsg = epsg_code(name.get<std::string>());
  return mask;
}

}  // namespace

Mask read_mask(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::error_code ignored;
  if (!file || std::filesystem::is_directory(path, ignored)) {
    throw FileError(fmt::format("cannot read {}: {}", path,
                                std::generic_category().message(file ? EISDIR : errno)));
  }
  try {
    return parse_mask(file);
  } catch (const DataError& error) {
    throw DataError(fmt::format("{}: {}", path, error.what()));
  }
}

std::optional<int> epsg_code(std::string_view name) {
  const std::string key = table::folded(name);
  if (key.ends_with("crs84")) return 4326;
  const std::size_t digits = key.find_last_not_of("0123456789") + 1;
  if (digits > 0 && key.find("epsg") == std::string::npos) return {};
  int code = 0;
  if (std::from_chars(key.data() + digits, key.data() + key.size(), code).ec != std::errc())
    return {};
  return code;
}

}  // namespace kriga::raster
