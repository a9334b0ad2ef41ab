#include "map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "arguments.hpp"
#include "cell/text.hpp"
#include "data/inputs.hpp"
#include "data/stray_sites.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "report/layout.hpp"

namespace kriga::cli {
namespace {

constexpr int wgs84 = 4326;

/// The EPSG keeps the 4000s for latitude and longitude, but for some runs of projections; and a few
/// later datums lie beside them.
bool is_geographic(int code) {
  constexpr std::array later = {6318, 6668, 6706, 7844, 8246, 8252, 8255, 9057};
  constexpr auto projected = std::to_array<std::pair<int, int>>({{4026, 4026},
                                                                 {4037, 4038},
                                                                 {4048, 4051},
                                                                 {4056, 4071},
                                                                 {4082, 4096},
                                                                 {4217, 4217},
                                                                 {4390, 4462},
                                                                 {4467, 4467},
                                                                 {4471, 4474},
                                                                 {4484, 4489},
                                                                 {4491, 4554},
                                                                 {4559, 4589},
                                                                 {4647, 4656},
                                                                 {4766, 4800},
                                                                 {4812, 4812},
                                                                 {4822, 4822},
                                                                 {4826, 4880}});
  const auto holds = [&](const auto& run) { return code >= run.first && code <= run.second; };
  return (code >= 4000 && code < 5000 && std::ranges::none_of(projected, holds)) ||
         std::ranges::count(later, code) > 0;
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

std::vector<std::string> with_new_station(std::vector<std::string> grid, const Posterior& model) {
  if (std::ssize(model.columns()) <= 2) return grid;
  const Posterior first = model.target(0);
  const Index j = report::Layout(first).site_label;
  if (j < 0) return grid;
  const Inputs& x = first.training_inputs();
  const Column& label = x.columns[j];
  const auto gives_it = [&](const std::string& axis) {
    return table::folded(axis.substr(0, axis.find('='))) == table::folded(label.name);
  };
  if (std::ranges::any_of(grid, gives_it)) return grid;
  std::string unseen =
      label.kind == ColumnKind::label ? "new" : fmt::format("{}", x.values.col(j).maxCoeff() + 1);
  while (std::ranges::count(label.labels, unseen) > 0) unseen += '_';
  grid.push_back(label.name + "=" + unseen);
  return grid;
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
  Inputs all(Matrix(0, 2), columns_);
  for (const std::string& name : model.target_names()) {
    const Posterior target = model.target(name);
    const Inputs& x = target.training_inputs();
    all.values.conservativeResize(all.rows() + x.rows(), Eigen::NoChange);
    all.values.bottomRows(x.rows()) << x.values.col(place->east), x.values.col(place->north);
    for (Index i = 0; i < x.rows(); ++i) all.lines.push_back(x.lines.empty() ? -1 - i : x.lines[i]);
  }
  const Place pair{.east = 0, .north = 1, .on_sphere = on_sphere_};
  const Sites sites(all.values, pair);
  const double km_a_degree = place_on_sphere(0, 0)[0] * std::numbers::pi / 180;
  sites_reach_ = sites.reach() / (on_sphere_ ? km_a_degree : 1);
  // A mask says itself where the map lies.
  const auto strays = mask_ ? std::vector<Index>() : stray_rows(all.values, pair, sites);
  if (!strays.empty()) stray_note_ = stray_note(all, strays);
  for (const Index row : sites.first_rows()) {
    if (!std::ranges::binary_search(strays, row))
      sites_.emplace_back(all.values(row, 0), all.values(row, 1));
  }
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
  const bool in_degrees = is_geographic(*code) && raster::could_be_degrees(extent_);
  if (on_sphere_ && !in_degrees) {
    throw UsageError(fmt::format(
        "the model is in latitude and longitude, and EPSG:{} is not; a map is not converted",
        *code));
  }
  if (is_geographic(*code) && !in_degrees) {
    throw UsageError(
        fmt::format("EPSG:{} is in degrees, and the sites span {}", *code, box_text(extent_)));
  }
  crs_ = {*code, in_degrees};
}

double Map::reach() const {
  // However coarse the cells, each site has its own.
  return options_.reach.value_or(
      std::max(sites_reach_, frame_.value().cell() / std::numbers::sqrt2));
}

raster::Cells Map::within_reach(const raster::Cells& cells) const {
  const raster::Frame& frame = frame_.value();
  raster::Cells kept = frame.near(cells, sites_, reach(), on_sphere_);
  if (on_sphere_) std::erase_if(kept, [&](Index c) { return std::abs(frame.center(c).y()) > 90; });
  if (kept.size() < cells.size() && !options_.reach) {
    invocation_.note(
        fmt::format("{} of {} cells are over {:.4g} from every site, and are left out; --reach "
                    "sets that distance",
                    cells.size() - kept.size(), cells.size(), reach()));
  }
  return kept;
}

raster::Cells Map::cells() const {
  const raster::Frame& frame = frame_.value();
  frame.check_count(static_cast<double>(frame.width() * frame.height()));
  if (!stray_note_.empty()) invocation_.note(stray_note_);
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

void Map::flag_unreached(const Inputs& x, const std::vector<Index>& by,
                         Eigen::VectorXi& outside) const {
  const raster::Frame& frame = frame_.value();
  const auto cell_of = [&](Index row) {
    return frame.cell_at({x.values(row, 0), x.values(row, 1)});
  };
  raster::Cells all;
  for (Index i = 0; i < x.rows(); ++i) all.push_back(cell_of(i));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  const raster::Cells near = frame.near(all, sites_, reach(), on_sphere_);
  if (near.size() == all.size()) return;
  for (Index i = 0; i < x.rows(); ++i) {
    if (!std::ranges::binary_search(near, cell_of(i))) outside[by[i]] = 1;
  }
  invocation_.note(
      fmt::format("{0} of {1} cells are over {2:.4g} from every site, where a map is blank; they "
                  "count here, and set outside to 1; --reach {2:.4g} leaves them out",
                  all.size() - near.size(), all.size(), reach()));
}

std::vector<Index> Map::lay_over(Points& points) {
  Matrix at(points.rows(), 2);
  for (Index j = 0; j < 2; ++j) {
    const std::optional<std::size_t> column = points.find(columns_[j].name);
    if (!column) throw DataError("the table has no column " + table::shown(columns_[j].name));
    at.col(j) = points.values(*column).values;
  }
  raster::Box box;
  for (const auto& row : at.rowwise()) {
    if (row.allFinite()) box.extend(raster::Point(row[0], row[1]));
  }
  if (box.isEmpty()) throw DataError("no row of the table has a place");
  const double cell = options_.cell.value();
  const raster::Frame& frame = frame_.emplace(box, cell, box.min() - raster::Point(cell, cell) / 2);
  frame.check_count(static_cast<double>(frame.width() * frame.height()));
  std::vector<bool> taken(frame.width() * frame.height());
  std::vector<Index> cells(at.rows(), -1);
  for (Index i = 0; i < at.rows(); ++i) {
    if (!at.row(i).allFinite()) continue;
    cells[i] = frame.cell_at({at(i, 0), at(i, 1)});
    if (taken[cells[i]]) {
      throw DataError(
          fmt::format("two rows lie in the cell at {}, {}; give the points' own spacing as --cell, "
                      "and one row a point",
                      at(i, 0), at(i, 1)));
    }
    taken[cells[i]] = true;
  }
  return cells;
}

std::vector<std::string> Map::properties() const {
  std::set<std::string> names;
  if (!mask_) return {};
  for (const raster::Area& area : mask_->areas) {
    for (const auto& entry : area.properties) names.insert(entry.first);
  }
  return {names.begin(), names.end()};
}

void Map::write_geotiff(const std::string& path, const std::vector<Index>& cells,
                        const Points& points, Index block, const Points::Compute& compute) const {
  if (points.rows() != std::ssize(cells))
    throw UsageError("a GeoTIFF is one map: give each axis of --grid one value, as in depth=5");
  if (!crs_) invocation_.note(path + " names no coordinate system; give one as --crs EPSG:CODE");
  const auto is_painted = [&](Index row) { return cells[row] >= 0 && !points.is_incomplete(row); };
  raster::Cells painted;
  for (Index row = 0; row < points.rows(); ++row) {
    if (is_painted(row)) painted.push_back(cells[row]);
  }
  std::ranges::sort(painted);
  std::vector<raster::Band> bands;
  for (Index first = 0; first < points.rows(); first += block) {
    const std::vector<ResultColumn> results = points.results(first, block, compute);
    require_memory(12 * static_cast<double>(results.size() * cells.size()), "the GeoTIFF");
    for (std::size_t b = 0; first == 0 && b < results.size(); ++b)
      bands.push_back({results[b].name, std::vector<float>(painted.size()), results[b].labels});
    for (Index i = 0; i < results.front().values.size(); ++i) {
      if (!is_painted(first + i)) continue;
      const auto position = std::ranges::lower_bound(painted, cells[first + i]) - painted.begin();
      for (std::size_t b = 0; b < results.size(); ++b)
        bands[b].values[position] = static_cast<float>(results[b].values[i]);
    }
  }
  write_file(path, raster::geotiff(frame_.value(), painted, bands, crs_));
}

}  // namespace kriga::cli
