#pragma once

#include <limits>
#include <optional>

#include "table/options.hpp"
#include "table/readings.hpp"

namespace kriga::table {

/// All that the dates and times of one column say about how to read them.
class TimeSurvey {
 public:
  void add(Index line, std::string_view cell, const WrittenTime& time);

  TimeSpelling spelling() const;
  /// Whether all are dates with no time of day, or midnight.
  bool has_whole_days() const { return dated_ && !clocked_; }

  /// The first time of day that is over twelve hours before the one above it.
  const Witness& wrapped() const { return wrapped_; }

  /// Throws a `DataError` that starts with `place` unless every cell can be read in one way.
  DateOrder date_order(const std::string& place, const Options& options) const;

 private:
  Readings<3> orders_;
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
  Witness wrapped_;

  static constexpr double infinity = std::numeric_limits<double>::infinity();
};

TimeSpelling spelling_of(const WrittenTime& time);

/// Why times so spelled cannot be set against those that a model has in this column; or nothing.
std::optional<std::string> spelling_conflict(const Options& options, const std::string& column,
                                             TimeSpelling spelling);

}  // namespace kriga::table
