#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kriga {

enum class TimeSpelling {
  plain,   ///< With no zone.
  utc,     ///< With a zone that is always UTC.
  offset,  ///< With some other zone.
  clock,   ///< Times of day, with no date.
};

/// How a model's table was written and read. No result depends on it: it travels in the model file
/// so that the command reads later tables alike, and a report can name the units.
struct Provenance {
  std::map<std::string, std::string> units = {};   ///< By column.
  std::map<std::string, TimeSpelling> times = {};  ///< By column.
  std::vector<std::string> missing = {};           ///< Cells that meant "no value".
  std::optional<double> floor = {};                ///< What a target's empty cell stood for.
  std::vector<std::string> notes = {};             ///< What was skipped or assumed.

  bool operator==(const Provenance&) const = default;
};

}  // namespace kriga
