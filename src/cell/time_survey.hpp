#pragma once

#include <bitset>
#include <limits>
#include <optional>

#include "cell/options.hpp"
#include "cell/readings.hpp"

namespace kriga::table {

/// All that the dates and times of one column say about how to read them.
class TimeSurvey {
 public:
  void add(Index line, std::string_view cell, const WrittenTime& time);
  void inherit(const TimeSurvey& whole) { orders_ = whole.orders_.for_part(); }

  TimeSpelling spelling() const;
  /// Whether all are dates with no time of day, or midnight.
  bool has_whole_days() const { return dated_ && !clocked_; }

  /// Throws a `DataError` that starts with the place unless every cell can be read in one way,
  /// and notes what it assumes.
  DateOrder date_order(const Place& place, const Options& options) const;
  /// One that writes the times as they were written, or nothing. The order must be settled.
  std::string pattern(Options options) const;

 private:
  void add_month(const WrittenTime& time);
  bool may_lack_years() const;
  void note_assumptions(const Place& place, const Options& options) const;

  Readings<3> orders_;
  /// The first cells, and then ever fewer.
  std::vector<std::pair<std::string, WrittenTime>> examples_;
  Index cells_ = 0;
  Index next_example_ = 0;
  Witness zoned_;
  Witness unzoned_;
  Witness dated_;
  Witness undated_;
  bool offset_ = false;
  bool clocked_ = false;
  Witness short_year_;
  std::array<double, 3> earliest_short_ = {infinity, infinity, infinity};
  std::array<double, 3> latest_short_ = {-infinity, -infinity, -infinity};
  double last_clock_ = 0;
  Witness wrapped_;  ///< A time of day that is over twelve hours before the one above it.
  Witness ordinal_;
  // Of cells such as Jan-24:
  bool has_year_ = false;  ///< Some cell cannot be a month and a day.
  std::bitset<13> months_;
  std::bitset<32> numbers_;
  std::optional<double> last_month_;
  Index leaps_ = 0;  ///< Steps between rows of a year or more, less the shorter ones.

  static constexpr double infinity = std::numeric_limits<double>::infinity();
};

TimeSpelling spelling_of(const WrittenTime& time);

/// Why times so spelled cannot be set against those that a model has in this column; or nothing.
std::optional<std::string> spelling_conflict(const Provenance& known, const std::string& column,
                                             TimeSpelling spelling);

}  // namespace kriga::table
