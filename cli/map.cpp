#include "map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "arguments.hpp"
#include "data/place.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "table/text.hpp"

namespace kriga::cli {
namespace {

constexpr int wgs84 = 4326;

/// The EPSG keeps these for latitude and longitude, with a few later datums beside them.
bool may_be_geographic(int code) {
  constexpr std::array later = {6318, 6668, 6706, 7844, 8246, 8252, 8255, 9057};
  return (code >= 4000 && code < 5000) || std::ranges::count(later, code) > 0;
}

/// Sites at random leave no hole of 2.5 times their spacing; a tenth of the whole joins transects.
double usual_reach(const raster::Box& extent, Index sites, double cell) {
  const double spacing = std::sqrt(extent.volume() / static_cast<double>(sites));
  return std::max({2.5 * spacing, extent.diagonal().norm() / 10, cell});
}

std::string box_text(const raster::Box& box) {
  return fmt::format("east {:.7g} to {:.7g} and north {:.7g} to {:.7g}", box.min().x(),
                     box.max().x(), box.min().y(), box.max().y());
}

std::vector<raster::Point> turned_to(double longitude, std::vector<raster::Point> sites) {
  for (raster::Point& site : sites) site.x() -= 360 * std::round((site.x() - longitude) / 360);
  return sites;
}

Option::Setter distance_into(std::optional<double>& distance) {
  return [&distance](const std::string& text) {
    distance = number_from(text);
    if (!(*distance > 0 && std::isfinite(*distance))) throw UsageError("it must be above 0");
  };
}

/// The area's value of the property that has this name, whatever its case; or null.
const std::string* property(const raster::Area& area, const std::string& name) {
  auto found = area.properties.find(name);
  if (found == area.properties.end()) {
    found = std::ranges::find(area.properties, table::folded(name),
                              [](const auto& entry) { return table::folded(entry.first); });
  }
  return found == area.properties.end() ? nullptr : &found->second;
}

}  // namespace

std::vector<Option> with_map_options(std::vector<Option> options, MapOptions& map) {
  const auto to_crs = [&map](const std::string& name) {
    map.epsg = raster::epsg_code(name);
    // A GeoTIFF has room for no others.
    if (!map.epsg || *map.epsg < 1024 || *map.epsg > 32766)
      throw UsageError(table::shown(name) + " is not a code such as EPSG:28992");
  };
  options.insert(options.end(),
                 {
                     {"--cell", "SIZE", "Predict on a map of such squares; -o MAP.tif is a GeoTIFF",
                      distance_into(map.cell)},
                     {"--mask", "AREA.geojson", "Only the cells in these polygons", into(map.mask)},
                     {"--reach", "DISTANCE", "Only the cells this near a site (from their spacing)",
                      distance_into(map.reach)},
                     {"--crs", "EPSG:CODE", "The coordinates' system, for the GeoTIFF", to_crs},
                 });
  return options;
}

Map::Map(Invocation& invocation, const Posterior& model, MapOptions options)
    : invocation_(invocation), options_(std::move(options)) {
  if (!options_.mask.empty()) mask_ = raster::read_mask(options_.mask);
  find_sites(model);
  if (mask_) check_mask();
  choose_crs();
  const double cell = options_.cell.value();
  const raster::Box& box = mask_ ? mask_->box : extent_;
  if (cell > box.sizes().maxCoeff()) {
    throw UsageError(fmt::format("a cell of {}{} is larger than the whole map, which spans {}",
                                 cell, on_sphere_ ? " degrees" : "", box_text(box)));
  }
  frame_.emplace(box, cell);
}

void Map::find_sites(const Posterior& model) {
  const std::optional<Place> place = find_place(model.columns());
  if (!place) {
    throw UsageError(
        "--cell makes a map, and this model's inputs hold no place: fit it with --coords "
        "EAST,NORTH or --lat-lon LAT,LON");
  }
  columns_ = {model.columns()[place->east], model.columns()[place->north]};
  on_sphere_ = place->on_sphere;
  std::set<std::pair<double, double>> distinct;
  for (const std::string& name : model.target_names()) {
    const Posterior target = model.target(name);
    for (const auto& row : target.training_inputs().values.rowwise())
      distinct.emplace(row[place->east], row[place->north]);
  }
  for (const auto& [east, north] : distinct) sites_.emplace_back(east, north);
  if (on_sphere_ && mask_) sites_ = turned_to(mask_->box.center().x(), sites_);
  extent_ = raster::box_of(sites_);
  if (!on_sphere_ || mask_) return;
  for (const double middle : {0.0, 180.0}) {  // The sites may straddle either end of the circle.
    const std::vector<raster::Point> turned = turned_to(middle, sites_);
    if (raster::box_of(turned).sizes().x() > extent_.sizes().x() - 90) continue;
    sites_ = turned;
    extent_ = raster::box_of(sites_);
  }
}

void Map::refuse_mask(std::string_view why) const {
  throw DataError(fmt::format("{}: {}. It spans {}, and the sites span {}", options_.mask, why,
                              box_text(mask_.value().box), box_text(extent_)));
}

void Map::check_mask() const {
  const raster::Mask& mask = mask_.value();
  const bool in_degrees = raster::could_be_degrees(mask.box);
  if (on_sphere_ && !in_degrees) {
    refuse_mask(
        "the model is in degrees and this mask is not; convert it, as with `ogr2ogr -t_srs "
        "EPSG:4326 new.geojson old.geojson`");
  }
  if (!on_sphere_ && in_degrees && !raster::could_be_degrees(extent_) &&
      (mask.epsg == wgs84 || !mask.box.intersects(extent_) ||
       mask.box.sizes().maxCoeff() < options_.cell)) {
    refuse_mask(
        "this mask looks to be in degrees, and the model is on a plane; convert it to the sites' "
        "coordinates, as with `ogr2ogr -t_srs EPSG:CODE new.geojson old.geojson`");
  }
  if (mask.box.exteriorDistance(extent_) > options_.reach.value_or(extent_.diagonal().norm()))
    refuse_mask("this mask is far from all the sites; are both in one system, with east first?");
}

void Map::choose_crs() {
  std::optional<int> code;
  if (mask_) code = mask_->epsg;
  // Files that were saved with no system are said to be in degrees.
  if (code == wgs84 && (options_.epsg || !on_sphere_)) code.reset();
  if (code && options_.epsg && code != options_.epsg) {
    throw DataError(fmt::format("{} is in EPSG:{}, and --crs is EPSG:{}; a mask is not converted",
                                options_.mask, *code, *options_.epsg));
  }
  if (options_.epsg) code = options_.epsg;
  if (on_sphere_ && !code) code = wgs84;
  if (!code || *code > 32766) return;
  const bool in_degrees = may_be_geographic(*code) && raster::could_be_degrees(extent_);
  if (on_sphere_ && !in_degrees) {
    throw UsageError(fmt::format(
        "the model is in latitude and longitude, and EPSG:{} is not; a map is not converted",
        *code));
  }
  if (code == wgs84 && !in_degrees) {
    throw UsageError(
        fmt::format("EPSG:{} is in degrees, and the sites span {}", *code, box_text(extent_)));
  }
  crs_ = {*code, in_degrees};
}

raster::Cells Map::within_reach(const raster::Cells& cells) const {
  const raster::Frame& frame = frame_.value();
  const double reach =
      options_.reach.value_or(usual_reach(extent_, std::ssize(sites_), frame.cell()));
  raster::Cells kept = frame.near(cells, sites_, reach, on_sphere_);
  if (on_sphere_) std::erase_if(kept, [&](Index c) { return std::abs(frame.center(c).y()) > 90; });
  if (kept.size() < cells.size() && !options_.reach) {
    invocation_.note(
        fmt::format("{} of {} cells are over {:.4g} from every site, and are left out; --reach "
                    "sets that distance",
                    cells.size() - kept.size(), cells.size(), reach));
  }
  return kept;
}

raster::Cells Map::cells() const {
  const raster::Frame& frame = frame_.value();
  frame.check_count(static_cast<double>(frame.width() * frame.height()));
  std::vector<raster::Polygon> polygons;
  for (const raster::Area& area : mask_ ? mask_->areas : std::vector<raster::Area>())
    polygons.insert(polygons.end(), area.polygons.begin(), area.polygons.end());
  raster::Cells kept = within_reach(mask_ ? frame.inside(polygons) : frame.all());
  if (kept.empty() && mask_)
    refuse_mask("no cell's centre is both in it and within reach of a site");
  if (kept.empty()) throw UsageError("no cell's centre is within --reach of a site");
  return kept;
}

Inputs Map::centers(const raster::Cells& cells) const {
  Inputs x(Matrix(cells.size(), 2), columns_);
  for (Index i = 0; i < x.rows(); ++i) x.values.row(i) = frame_.value().center(cells[i]);
  return x;
}

Inputs Map::parcels(const std::vector<std::string>& names) const {
  if (!mask_) return centers(cells());
  std::vector<Column> labels;
  for (const std::string& name : names) {
    const auto has_it = [&](const raster::Area& area) { return property(area, name) != nullptr; };
    if (std::ranges::any_of(mask_->areas, has_it)) labels.push_back({name, ColumnKind::label});
  }
  std::map<std::vector<std::string>, std::size_t> positions;
  std::vector<std::vector<raster::Polygon>> polygons;
  for (const raster::Area& area : mask_->areas) {
    std::vector<std::string> key;
    for (const Column& label : labels) {
      const std::string* value = property(area, label.name);
      key.push_back(value != nullptr ? *value : "");
    }
    const auto [entry, is_new] = positions.emplace(key, polygons.size());
    if (is_new) polygons.emplace_back();
    for (std::size_t j = 0; is_new && j < key.size(); ++j) labels[j].labels.push_back(key[j]);
    std::ranges::copy(area.polygons, std::back_inserter(polygons[entry->second]));
  }
  raster::Cells all;
  std::vector<double> parcel_of;
  std::vector<std::string> empty;
  for (std::size_t k = 0; k < polygons.size(); ++k) {
    raster::Cells own = frame_.value().inside(polygons[k]);
    if (options_.reach) own = within_reach(own);
    if (own.empty() && !labels.empty()) empty.push_back(labels.front().labels[k]);
    frame_.value().check_count(static_cast<double>(all.size() + own.size()));
    all.insert(all.end(), own.begin(), own.end());
    parcel_of.resize(all.size(), static_cast<double>(k));
  }
  if (all.empty()) refuse_mask("no cell's centre is in it");
  if (!empty.empty()) {
    invocation_.note(
        fmt::format("no results for {}, which no cell's centre is in; try a smaller --cell",
                    table::shown(empty)));
  }
  Inputs x = centers(all);
  x.columns.insert(x.columns.end(), labels.begin(), labels.end());
  x.values.conservativeResize(Eigen::NoChange, std::ssize(x.columns));
  x.values.rightCols(std::ssize(labels)).colwise() = Vector::Map(parcel_of.data(), x.rows());
  return x;
}

std::vector<std::string> Map::properties() const {
  std::set<std::string> names;
  if (!mask_) return {};
  for (const raster::Area& area : mask_->areas) {
    for (const auto& entry : area.properties) names.insert(entry.first);
  }
  return {names.begin(), names.end()};
}

void Map::write_geotiff(const std::string& path, const raster::Cells& cells, const Points& points,
                        Index block, const Points::Compute& compute) const {
  if (points.rows() != std::ssize(cells))
    throw UsageError("a GeoTIFF is one map: give each axis of --grid one value, as in depth=5");
  if (!crs_) invocation_.note(path + " names no coordinate system; give one as --crs EPSG:CODE");
  std::vector<raster::Band> bands;
  for (Index first = 0; first < points.rows(); first += block) {
    const std::vector<ResultColumn> results = points.results(first, block, compute);
    require_memory(12 * static_cast<double>(results.size() * cells.size()), "the GeoTIFF");
    for (std::size_t b = 0; b < results.size(); ++b) {
      if (first == 0) bands.push_back({results[b].name, {}, results[b].labels});
      bands[b].values.reserve(cells.size());
      for (const double value : results[b].values)
        bands[b].values.push_back(static_cast<float>(value));
    }
  }
  write_file(path, raster::geotiff(frame_.value(), cells, bands, crs_));
}

}  // namespace kriga::cli
