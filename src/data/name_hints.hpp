// What a column's name suggests. It breaks ties, where the values cannot tell.
#pragma once

#include <string>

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

/// Whether a name was made up for a column that had none, as x3 or V3 is.
bool is_placeholder(const std::string& name);

/// Such as `plot_id`, `subject` or `patient no`.
bool names_individuals(const std::string& name);

}  // namespace kriga
