#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kriga {

enum class TimeSpelling {
  plain,   ///< With no zone.
  utc,     ///< With a zone that is always UTC.
  offset,  ///< With some other zone.
  clock,   ///< Times of day, with no date.
};

/// The ways in which a cell has no value.
enum class Gap {
  blank,   ///< Empty, NA or the like.
  marked,  ///< With one of the user's own marks, such as -999.
  limit,   ///< With one that states a limit, such as <0.8 or ND.
};

/// The columns that hold a table's `RowFacts`. An empty name means none.
struct FactColumns {
  std::string y_error = {};
  std::string sample_weight = {};
  std::string trials = {};
  std::string exposure = {};
  std::string at_most = {};
  std::string at_least = {};
  std::map<std::string, std::string> y_gradient = {};  ///< By the input that the slopes are along.

  bool operator==(const FactColumns&) const = default;
};

/// How a model's table was written and read. No result depends on it: it travels in the model file
/// so that later tables are read alike, and a report can name the units.
struct Provenance {
  std::map<std::string, std::string> units = {};   ///< By column.
  std::map<std::string, TimeSpelling> times = {};  ///< By column.
  /// For each column of plain dates, the one whose times of day were added to it; or "".
  std::map<std::string, std::string> clocks = {};
  /// For a time that was split over columns, those of its year, month, day, hour, minute and
  /// second; "" for one that it lacked.
  std::map<std::string, std::vector<std::string>> date_parts = {};
  std::vector<std::string> missing = {};  ///< Cells that meant "no value".
  bool decimal_comma = false;             ///< Then a later 1.800 is in doubt.
  std::optional<double> floor = {};       ///< What a target too weak to be measured stood for.
  std::optional<Gap> floored = {};        ///< How such a cell was written, if there was one.
  std::vector<std::string> notes = {};    ///< What was skipped or assumed.
  FactColumns facts = {};
  /// Targets whose classes a program gave as text, however much they look like numbers.
  std::set<std::string> text_classes = {};
  /// By column: how its dates were written, such as "%d/%m/%Y", where one pattern gives them all.
  std::map<std::string, std::string> time_patterns = {};
  std::string identifier = {};  ///< The column that names the rows or the sites, if any.
  /// Its cells by their line, for the few rows that a report names.
  std::map<std::ptrdiff_t, std::string> row_names = {};

  bool operator==(const Provenance&) const = default;
};

}  // namespace kriga
