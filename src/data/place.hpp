// Which columns of a table say where a row is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kriga/data.hpp"

namespace kriga {

/// Positions among the columns.
struct Place {
  Index east = 0;  ///< On the sphere, the longitude; and the latitude.
  Index north = 0;
  Index depth = -1;  ///< On a plane only, or −1.
  bool on_sphere = false;
  std::string unit = {};  ///< Of distances: km on the sphere, and on a plane as the names say.

  /// East, north, and any depth.
  std::vector<Index> columns() const;
  bool contains(Index column) const { return column == east || column == north || column == depth; }
  /// Whether both east and north are among these columns.
  bool is_among(const std::vector<Index>& chosen) const;
};

/// A latitude and a longitude; or else the columns that are marked as coordinates on a plane; or
/// else numbers under the usual names for those, such as x and y, or east_m, north_m and depth_m.
std::optional<Place> find_place(const std::vector<Column>& columns);

/// Throws `DataError` where a latitude has a longitude's name or the reverse, and where the marked
/// coordinates are not one east, one north and at most one depth, all plain numbers.
void check_place(const std::vector<Column>& columns);

}  // namespace kriga
