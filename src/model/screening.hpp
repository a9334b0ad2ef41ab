// Columns that would only spoil an automatic fit.
#pragma once

#include <string>
#include <vector>

#include "kriga/data.hpp"

namespace kriga {

struct Screening {
  std::vector<Index> kept;
  /// Set aside because they count the rows, though they might be a time or a position.
  std::vector<Index> counters;
  std::vector<std::string> notes;
};

/// Sets aside constants, identifiers, and columns that repeat another in other units. It always
/// keeps at least one, and with `only_constants` all that vary.
Screening screen_columns(const Inputs& x, bool only_constants);

/// Whether the values only rise, or only fall, as `along` rises.
bool is_monotone(const Vector& values, const Vector& along);

/// Whether a name is one that people give to a row number, or says nothing, as x3 does.
bool is_counter_name(const std::string& name);

/// Whether a name is one that people give to time.
bool is_time_name(const std::string& name);

}  // namespace kriga
