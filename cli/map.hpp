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

/// `grid`, with a station that the model never saw if it has a label for its sites and none is
/// given.
std::vector<std::string> with_new_station(std::vector<std::string> grid, const Posterior& model);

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

  /// Sets `outside` for each group `by` that has a cell of `x` beyond the reach, with a note.
  void flag_unreached(const Inputs& x, const std::vector<Index>& by,
                      Eigen::VectorXi& outside) const;
  /// Lays the cells over a table's points instead. Returns each row's, or −1 where it has no place.
  std::vector<Index> lay_over(Points& points);

  /// The names of all that the mask's areas have.
  std::vector<std::string> properties() const;

  /// `cells` has the cell of each of the `points`, or −1.
  void write_geotiff(const std::string& path, const std::vector<Index>& cells, const Points& points,
                     Index block, const Points::Compute& compute) const;

 private:
  void find_sites(const Posterior& model);
  void check_mask() const;
  void choose_crs();
  double reach() const;
  raster::Cells within_reach(const raster::Cells& cells) const;
  [[noreturn]] void refuse_mask(std::string_view why) const;

  Invocation& invocation_;
  MapOptions options_;
  std::optional<raster::Mask> mask_;
  std::vector<Column> columns_;  ///< East and north.
  bool on_sphere_ = false;
  std::vector<raster::Point> sites_;
  double sites_reach_ = 0;  ///< On the sphere, in degrees of latitude.
  std::string stray_note_;
  raster::Box extent_;  ///< Of the sites.
  std::optional<raster::Crs> crs_;
  std::optional<raster::Frame> frame_;
};

}  // namespace kriga::cli
