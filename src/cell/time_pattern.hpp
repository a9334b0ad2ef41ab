// How a column's dates were written, as a pattern such as "%d/%m/%Y", so that later ones can be.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kriga::table {

struct TimeExample {
  std::string cell;
  double days = 0;
};

/// One that writes each of these times as its cell; empty if there is none.
std::string find_time_pattern(const std::vector<TimeExample>& examples);

/// Nothing if the text would not be read as the same time.
std::optional<std::string> write_time(double days, std::string_view pattern);

}  // namespace kriga::table
