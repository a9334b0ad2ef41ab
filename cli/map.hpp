// The cells at which `predict --cell` predicts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "points.hpp"
#include "raster/geotiff.hpp"
#include "raster/mask.hpp"
#include "subcommand.hpp"

namespace kriga::cli {

struct MapOptions {
  std::optional<double> cell;
  std::string mask;
  std::optional<int> epsg;
  std::optional<double> reach;
};

std::vector<Option> with_map_options(std::vector<Option> options, MapOptions& map);

class Map {
 public:
  /// For options that have a cell. Throws where the mask or the CRS does not suit the sites.
  Map(Invocation& invocation, const Posterior& model, MapOptions options);

  /// The cells in the mask that are within reach of a site.
  raster::Cells cells() const;
  /// Their centres, in the model's two columns.
  Inputs centers(const raster::Cells& cells) const;
  /// The cells to add up: all of a mask's, unless a reach was given. Those of `names` that are
  /// properties of its areas follow as labels, and a cell is then repeated where areas overlap.
  Inputs parcels(const std::vector<std::string>& names) const;

  /// The names of all that the mask's areas have.
  std::vector<std::string> properties() const;

  /// `points` are the centres of `cells`.
  void write_geotiff(const std::string& path, const raster::Cells& cells, const Points& points,
                     Index block, const Points::Compute& compute) const;

 private:
  void find_sites(const Posterior& model);
  void check_mask() const;
  void choose_crs();
  raster::Cells within_reach(const raster::Cells& cells) const;
  [[noreturn]] void refuse_mask(std::string_view why) const;

  Invocation& invocation_;
  MapOptions options_;
  std::optional<raster::Mask> mask_;
  std::vector<Column> columns_;  ///< East and north.
  bool on_sphere_ = false;
  std::vector<raster::Point> sites_;
  raster::Box extent_;  ///< Of the sites.
  std::optional<raster::Crs> crs_;
  std::optional<raster::Frame> frame_;
};

}  // namespace kriga::cli
