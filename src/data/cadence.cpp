#include "data/cadence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/time.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

using Lattice = Cadence::Lattice;

/// A gap is a whole number of steps if it is within this share of one, as months in decimal years
/// are. All but a few must be so, and a fair share must be single steps.
constexpr double step_tolerance = 0.1;
constexpr double least_whole_share = 0.9;
constexpr double least_single_share = 1.0 / 3;
/// Steps are left out by rule if stray gaps have less than this chance of emptying a slot.
constexpr double chance_of_rule = 0.05;
constexpr double most_steps_a_turn = 1e6;
constexpr double most_places = 1e15;

std::vector<double> gaps_of(const std::vector<double>& times) {
  std::vector<double> gaps(times.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = times[i + 1] - times[i];
  return gaps;
}

Index slot_of(Index place, Index turn) { return (place % turn + turn) % turn; }

/// From a day towards the nearest that is no Saturday or Sunday.
double working_day(double day, int direction) {
  while (calendar_time(day).weekday > 5) day += direction;
  return day;
}

/// Months, on one day of each, on its last day, or on its first or last working day.
std::optional<Lattice> lattice_of_months(const std::vector<double>& times) {
  constexpr double mean_month = days_per_year / 12;
  constexpr double clock_change = 1.01 / 24;
  if (std::max(-times.front(), times.back()) > calendar_reach) return std::nullopt;
  const double last = times.back();
  const auto months_to = [&](double time) { return std::lround((time - last) / mean_month); };
  Index months = 0;
  int latest_day = 1;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (i > 0 && months_to(times[i]) == months_to(times[i - 1])) return std::nullopt;
    months = std::gcd(months, months_to(times[i]));
    latest_day = std::max(latest_day, calendar_time(times[i]).day);
  }
  const double start = last + 1 - calendar_time(last).day;
  const auto day_of = [start](Index month, int day) {
    const auto count = static_cast<int>(month);
    return std::min(add_months(start, count) + day - 1, add_months(start, count + 1) - 1);
  };
  const std::array<std::function<double(Index)>, 5> rules = {
      [=](Index month) { return day_of(month, 31); },
      [=](Index month) { return day_of(month, latest_day); },
      [=](Index month) { return add_months(last, static_cast<int>(month)); },
      [=](Index month) { return working_day(day_of(month, 1), 1); },
      [=](Index month) { return working_day(day_of(month, 31), -1); }};
  for (const auto& rule : rules) {
    const auto follows = [&](double t) { return std::abs(rule(months_to(t)) - t) < clock_change; };
    if (!std::ranges::all_of(times, follows)) continue;
    return Lattice{[=](Index place) { return rule(place * months); },
                   static_cast<double>(months) * mean_month,
                   12 % months == 0 ? std::vector{12 / months} : std::vector<Index>(), true};
  }
  return std::nullopt;
}

/// The roundest step within `doubt` of this one: in days, hours and so on, or in decimals.
double rounded_step(double step, double doubt, bool dates) {
  std::vector<double> parts;  // Of a unit.
  if (dates) parts = {1, 24, 1440, seconds_per_day, 1e3 * seconds_per_day, 1e6 * seconds_per_day};
  for (int digit = 0; !dates && digit < 15; ++digit)
    parts.push_back(std::pow(10, digit - std::floor(std::log10(step))));
  for (const double count : parts) {
    const double round = std::round(step * count) / count;
    if (std::abs(round - step) <= doubt) return round;
  }
  return step;
}

/// Of about this step. The gaps that are single steps then give its digits.
Lattice even_lattice(const std::vector<double>& times, double about, bool dates) {
  double sum = 0;
  double count = 0;
  double runs = 0;
  double scatter = 4 * std::numeric_limits<double>::epsilon() *
                   std::max(std::abs(times.front()), std::abs(times.back()));
  for (bool running = false; const double gap : gaps_of(times)) {
    const bool single = std::abs(gap - about) < step_tolerance * about;
    runs += single && !running ? 1 : 0;
    running = single;
    if (!single) continue;
    sum += gap;
    ++count;
    scatter = std::max(scatter, std::abs(gap - about));
  }
  const double step =
      count > 0 ? rounded_step(sum / count, 1.01 * scatter * std::sqrt(runs) / count, dates)
                : about;
  const auto time_at = [=, last = times.back()](Index place) {
    const double time = last + static_cast<double>(place) * step;
    // So that 0.2 is followed by 0.3.
    const double parts = std::pow(10, 14 - std::floor(std::log10(std::abs(last) + std::abs(time))));
    constexpr double exact_parts = 1e22;
    const bool rounds = !dates && parts >= 1 && parts <= exact_parts && parts * step > 1e3;
    return rounds ? std::round(time * parts) / parts + 0.0 : time;
  };
  Lattice lattice{time_at, step};
  for (const double days : {7.0, 1.0}) {
    const double steps = days / step;
    if (dates && steps < most_steps_a_turn && std::abs(std::remainder(steps, 1)) < 1e-6 * steps)
      lattice.turns.push_back(std::lround(steps));
  }
  return lattice;
}

/// The slots of a turn that these ascending places have, if the others are left out by rule.
std::optional<std::vector<bool>> open_slots(const std::vector<Index>& places, Index turn) {
  std::vector<bool> open(turn);
  for (const Index place : places) open[slot_of(place, turn)] = true;
  const Index span = places.back() - places.front() + 1;
  std::vector<double> passes;  // Of each open slot.
  for (Index slot = 0; slot < turn; ++slot) {
    const Index count = (span - slot_of(slot - places.front(), turn) + turn - 1) / turn;
    if (open[slot]) passes.push_back(static_cast<double>(count));
    if (!open[slot] && count < 2) return std::nullopt;
  }
  const double missed =
      1 - static_cast<double>(places.size()) / std::accumulate(passes.begin(), passes.end(), 0.0);
  double chance = 0;
  for (const double count : passes) chance += std::pow(missed, count);
  return chance < chance_of_rule ? std::optional(open) : std::nullopt;
}

}  // namespace

Cadence::Cadence(Lattice lattice, std::vector<bool> open)
    : lattice_(std::move(lattice)), open_(std::move(open)) {}

std::optional<Cadence> Cadence::on(Lattice lattice, const std::vector<double>& times) {
  if (!((times.back() - times.front()) / lattice.step < most_places)) return std::nullopt;
  const std::vector<double> gaps = gaps_of(times);
  std::vector<Index> places{0};
  double whole = 0;
  for (std::size_t i = gaps.size(); i-- > 0;) {
    const Index steps = std::lround(gaps[i] / lattice.step);
    if (steps == 0) continue;
    const Index place = places.back() - steps;
    const double expected = lattice.time_at(places.back()) - lattice.time_at(place);
    whole += std::abs(gaps[i] - expected) < step_tolerance * lattice.step ? 1 : 0;
    places.push_back(place);
  }
  const auto count = static_cast<double>(gaps.size());
  if (whole < least_whole_share * count) return std::nullopt;
  std::ranges::reverse(places);

  std::optional<std::vector<bool>> open;
  for (const Index turn : lattice.turns) open = open ? open : open_slots(places, turn);
  Cadence cadence(std::move(lattice), open.value_or(std::vector{true}));
  double singles = 0;
  for (std::size_t i = 1; i < places.size(); ++i)
    singles += cadence.next(places[i - 1]) == places[i] ? 1 : 0;
  if (!cadence.lattice_.is_sure && singles < least_single_share * count) return std::nullopt;
  return cadence;
}

std::optional<Cadence> Cadence::of(const std::vector<double>& times, bool dates) {
  if (times.size() < 2) return std::nullopt;
  if (std::optional<Lattice> months = dates ? lattice_of_months(times) : std::nullopt)
    return on(std::move(*months), times);
  std::vector<double> gaps = gaps_of(times);
  std::ranges::sort(gaps);
  // Mondays, Wednesdays and Fridays have a step that is none of their gaps.
  std::vector<double> steps = {gaps[gaps.size() / 5], gaps[gaps.size() / 2]};
  if (dates) steps.push_back(1);
  for (const double about : steps) {
    if (auto cadence = on(even_lattice(times, about, dates), times)) return cadence;
  }
  return std::nullopt;
}

Index Cadence::next(Index place) const {
  ++place;
  while (!open_[slot_of(place, std::ssize(open_))]) ++place;
  return place;
}

std::vector<double> Cadence::after(double last, Index count) const {
  Index place = std::lround((last - lattice_.time_at(0)) / lattice_.step);
  std::vector<double> times(count);
  for (double& time : times) time = lattice_.time_at(place = next(place));
  return times;
}

}  // namespace kriga
