#pragma once

#include <string>
#include <vector>

namespace kriga::report {

struct Tick {
  double value = 0;
  std::string text;
};

/// At most about `most` ticks in [low, high], at multiples of 1, 2 or 5 times a power of ten.
std::vector<Tick> number_ticks(double low, double high, int most);

/// The same for days since 1970, at whole years, months, days, hours, minutes or seconds.
std::vector<Tick> time_ticks(double low, double high, int most);

}  // namespace kriga::report
