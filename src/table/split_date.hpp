#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cell/options.hpp"

namespace kriga::table {

/// The name of the time that the parts make.
inline constexpr std::string_view joined_name = "date";

/// A time whose parts have a column each.
struct SplitDate {
  enum Part { year, month, day, hour, minute, second };

  /// By `Part`. With no month, the day is that of the year.
  std::array<std::optional<std::size_t>, 6> parts = {};
  bool has_short_years = false;

  /// By the columns' folded names, which are empty for those that may be no part. It takes a year,
  /// and a month or a day of the year, in one language: an English `tag` is no day.
  static std::optional<SplitDate> find(std::span<const std::string> keys);

  std::vector<std::size_t> columns() const;
  /// A row's time, such as 2024-01-31T08:30; empty if a part is missing. Parts that make no time
  /// give text that reads as none.
  std::string text(std::span<const std::string_view> cells, const Options& options) const;
};

}  // namespace kriga::table
