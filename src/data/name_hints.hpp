// What a column's name suggests. It breaks ties, where the values cannot tell.
#pragma once

#include <string>

#include "kriga/data.hpp"

namespace kriga {

enum class NameHint {
  none,
  identifier,  ///< sample_id, row, Unnamed: 0
  counter,     ///< n, run, sample_no, or a name that says nothing, as x3 does.
  time,        ///< t, year, time_s, but not T or day_length.
  latitude,
  longitude,
};

/// By the name's last word that is no unit, which says what the column is: `row_spacing` is a
/// spacing, and `sample_no` a number.
NameHint hint_of(const std::string& name);

struct CoordinateName {
  Coordinate coordinate = Coordinate::none;
  std::string unit = {};   ///< Any name may end in one.
  std::string style = {};  ///< What it shares with its partner's name: x goes with y, not north.
};

/// Such as `x`, `Xloc`, `utm_y`, `Northing (m)` or `depth_km`, but not `x1` or `x_velocity`.
CoordinateName as_coordinate(const std::string& name);

/// Whether a name was made up for a column that had none, as x3 or V3 is.
bool is_placeholder(const std::string& name);

/// Such as `plot_id`, `subject` or `patient no`.
bool names_individuals(const std::string& name);

}  // namespace kriga
