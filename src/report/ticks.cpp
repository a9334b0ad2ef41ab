#include "report/ticks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/time.hpp"
#include "report/html.hpp"

namespace kriga::report {
namespace {

constexpr double days_per_month = 30.436875;

double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// The multiples of `step` in [low, high]; none where a double cannot tell them apart.
std::vector<double> multiples(double low, double high, double step) {
  const double first = std::ceil(low / step - 1e-9);
  std::vector<double> values;
  for (double k = first; std::abs(k) < 1e15 && k <= high / step + 1e-9; ++k) {
    values.push_back(k * step + 0.0);  // Adding 0 turns −0 into 0.
  }
  return values;
}

std::vector<Tick> month_ticks(double low, double high, double least_months) {
  double step = 12 * round_step(std::max(least_months / 12, 1.0));
  for (const double months : {6.0, 3.0, 2.0, 1.0}) {
    if (months >= least_months) step = months;
  }
  constexpr int epoch = 1970 * 12;
  std::vector<Tick> ticks;
  for (const double month :
       multiples(epoch + low / days_per_month - 1, epoch + high / days_per_month + 1, step)) {
    const double day = add_months(0, static_cast<int>(month) - epoch);
    const std::string date = format_time(day);
    if (day >= low && day <= high)
      ticks.push_back({day, date.substr(0, date.size() - (step < 12 ? 3 : 6))});
  }
  return ticks;
}

}  // namespace

std::vector<Tick> number_ticks(double low, double high, int most) {
  const double step = round_step((high - low) / most);
  if (!std::isnormal(step)) return {};
  const double size = std::max(std::abs(low), std::abs(high));
  const auto last_digit = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  const bool is_extreme = (size >= 1e7 && last_digit >= 4) || size < 1e-5;

  std::vector<Tick> ticks;
  for (const double value : multiples(low, high, step)) {
    std::string label = is_extreme
                            ? rounded(std::abs(value), 12)
                            : fmt::format("{:.{}f}", std::abs(value), std::max(0, -last_digit));
    std::erase(label, ' ');
    ticks.push_back({value, value < 0 ? "−" + label : label});
  }
  return ticks;
}

std::vector<Tick> time_ticks(double low, double high, int most) {
  constexpr double calendar_reach = 1e7;
  constexpr std::array<double, 21> steps = {1,     2,     5,     15,     30,     60,     120,
                                            300,   600,   900,   1800,   3600,   7200,   10800,
                                            21600, 43200, 86400, 172800, 345600, 604800, 1209600};
  if (!(std::max(-low, high) < calendar_reach)) return number_ticks(low, high, most);
  const double least = (high - low) * seconds_per_day / most;
  const auto* found = std::ranges::lower_bound(steps, least);
  if (found == steps.end()) return month_ticks(low, high, (high - low) / days_per_month / most);

  const double step = least < 0.5 ? round_step(least) : *found;
  std::vector<Tick> ticks;
  for (const double second : multiples(low * seconds_per_day, high * seconds_per_day, step)) {
    const std::string time = format_time(second / seconds_per_day);
    const std::size_t clock = time.find('T');
    // Midnight shows the date, unless the column holds clock times alone.
    ticks.push_back({second / seconds_per_day, clock != std::string::npos ? time.substr(clock + 1)
                                               : low > -1 && high < 2     ? "00:00"
                                                                          : time});
  }
  return ticks;
}

}  // namespace kriga::report
