#include "data/ahead.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "data/cadence.hpp"
#include "data/inputs.hpp"
#include "data/names.hpp"
#include "data/network.hpp"
#include "data/time.hpp"
#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// A series of fewer times goes by the step of all the rows, if they have one.
constexpr std::size_t fewest_times_for_own_step = 8;

struct Series {
  Index row = 0;  ///< Any of its rows.
  std::vector<double> times = {};
};

[[noreturn]] void refuse_inputs(const std::vector<std::string>& names) {
  throw UsageError(fmt::format(
      "the model also needs {}, whose later values it cannot tell; give the points to predict at",
      list_some(names)));
}

/// A label such as "holiday" or "after" names no series: it is the one series that passes from
/// label to label.
bool passes_between(const std::vector<Series>& all) {
  std::map<double, const Series*> owners;
  for (const Series& series : all) {
    for (const double time : series.times) {
      if (!owners.emplace(time, &series).second) return false;
    }
  }
  std::size_t runs = 0;
  for (const Series* before = nullptr; const auto& [time, owner] : owners)
    runs += std::exchange(before, owner) != owner ? 1 : 0;
  const bool take_turns = runs == owners.size();
  return all.size() > 1 && (!take_turns || 2 * all.size() > runs);
}

std::vector<Series> series_in(const Inputs& x, Index time, const std::vector<Index>& place) {
  std::vector<Index> keys;
  std::vector<std::string> key_names;
  for (Index j = 0; j < x.values.cols(); ++j) {
    const ColumnKind kind = x.columns[j].kind;
    if (kind == ColumnKind::time ||
        (kind == ColumnKind::number && std::ranges::count(place, j) == 0))
      continue;
    keys.push_back(j);
    key_names.push_back(x.columns[j].name);
  }
  std::vector<Series> all;
  std::map<std::vector<double>, std::size_t> positions;
  std::vector<bool> varies(x.values.cols());
  for (Index i = 0; i < x.rows(); ++i) {
    if (x.values.row(i).hasNaN()) continue;
    std::vector<double> key(keys.size());
    std::ranges::transform(keys, key.begin(), [&](Index j) { return x.values(i, j); });
    const std::size_t position = positions.emplace(std::move(key), all.size()).first->second;
    Series& series = position < all.size() ? all[position] : all.emplace_back(Series{i});
    series.times.push_back(x.values(i, time));
    for (Index j = 0; j < x.values.cols(); ++j)
      varies[j] = varies[j] || x.values(i, j) != x.values(series.row, j);
  }
  std::vector<std::string> unknown;
  for (Index j = 0; j < x.values.cols(); ++j) {
    if (j != time && varies[j]) unknown.push_back(x.columns[j].name);
  }
  if (!unknown.empty()) refuse_inputs(unknown);
  for (Series& series : all) {
    std::ranges::sort(series.times);
    series.times.erase(std::unique(series.times.begin(), series.times.end()), series.times.end());
  }
  // Where most places are seen only once, something moves.
  const bool moves = !place.empty() && all.size() > 1 && 2 * std::ssize(all) > x.rows();
  if (moves || passes_between(all)) refuse_inputs(key_names);
  return all;
}

}  // namespace

Inputs points_ahead(const Inputs& x, Index steps) {
  if (steps < 1 || steps > most_steps_ahead)
    throw UsageError(
        fmt::format("the steps ahead are from 1 to {}, not {}", most_steps_ahead, steps));
  const std::optional<Network> network = network_in(x.columns);
  const Index time = network ? network->time : find_time_column(x.columns);
  if (time < 0) {
    throw UsageError(fmt::format(
        "only a series can be continued: one with dates, or with one input of numbers. This model "
        "takes {}",
        list_some(names_of(x.columns))));
  }
  const bool dates = x.columns[time].kind == ColumnKind::time;
  const std::vector<Series> all =
      series_in(x, time, network ? network->place : std::vector<Index>());
  if (all.empty()) throw DataError("no row has all of the inputs, so there is no series to go on");
  require_memory(8.0 * static_cast<double>(steps * std::ssize(all) * x.values.cols()),
                 "the points ahead");
  std::vector<double> times;
  for (const Series& series : all)
    times.insert(times.end(), series.times.begin(), series.times.end());
  const std::optional<Cadence> common =
      Cadence::of(distinct(Eigen::Map<const Vector>(times.data(), std::ssize(times))), dates);

  Inputs result(Matrix(steps * std::ssize(all), x.values.cols()), x.columns);
  for (Index row = 0; const Series& series : all) {
    std::optional<Cadence> own;
    if (!common || (all.size() > 1 && series.times.size() >= fewest_times_for_own_step))
      own = Cadence::of(series.times, dates);
    if (!own && !common) {
      throw DataError(
          fmt::format("{} has no steady step to go on by; give the points to predict at",
                      x.columns[time].name));
    }
    const Cadence& cadence = own ? *own : *common;
    const double last = series.times.back();
    if (dates && last + cadence.step() * static_cast<double>(steps) > calendar_reach)
      throw UsageError(fmt::format("{} steps go past the end of the calendar", steps));
    for (const double next : cadence.after(last, steps)) {
      result.values.row(row) = x.values.row(series.row);
      result.values(row++, time) = next;
    }
  }
  return result;
}

}  // namespace kriga
