#include "data/network.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "data/name_hints.hpp"
#include "data/place.hpp"

namespace kriga {
namespace {

/// With fewer times the rows are a map with a covariate, and with fewer places some series.
constexpr std::size_t fewest_network_times = 10;
constexpr std::size_t fewest_network_places = 4;
constexpr Index fewest_rows_a_station = 4;

Index number_named(const std::vector<Column>& columns, NameHint hint) {
  const auto found = std::ranges::find_if(columns, [&](const Column& column) {
    return column.kind == ColumnKind::number && hint_of(column.name) == hint;
  });
  return found == columns.end() ? -1 : found - columns.begin();
}

std::vector<double> values_at(const Matrix& x, Index row, const std::vector<Index>& columns) {
  std::vector<double> values(columns.size());
  std::ranges::transform(columns, values.begin(), [&](Index j) { return x(row, j); });
  return values;
}

bool has_distinct(const Matrix& x, const std::vector<Index>& columns, std::size_t count) {
  std::set<std::vector<double>> seen;
  for (Index i = 0; i < x.rows() && seen.size() < count; ++i) seen.insert(values_at(x, i, columns));
  return seen.size() >= count;
}

}  // namespace

std::optional<Network> network_in(const std::vector<Column>& columns) {
  const auto date = std::ranges::find(columns, ColumnKind::time, &Column::kind);
  const std::optional<Place> place = find_place(columns);
  Network network{
      date != columns.end() ? date - columns.begin() : number_named(columns, NameHint::time),
      place ? place->columns()
            : std::vector{number_named(columns, NameHint::longitude),
                          number_named(columns, NameHint::latitude)}};
  if (network.time < 0 || std::ranges::min(network.place) < 0 ||
      std::ranges::count(network.place, network.time) > 0)
    return std::nullopt;
  return network;
}

std::optional<Network> find_network(const Inputs& x) {
  std::optional<Network> network = network_in(x.columns);
  if (network && !(has_distinct(x.values, {network->time}, fewest_network_times) &&
                   has_distinct(x.values, network->place, fewest_network_places)))
    network.reset();
  return network;
}

std::vector<Index> stations_of(const Matrix& x, const Network& network) {
  std::map<std::vector<double>, Index> firsts;
  std::vector<Index> stations(x.rows());
  for (Index i = 0; i < x.rows(); ++i) {
    stations[i] = firsts.emplace(values_at(x, i, network.place), i).first->second;
    if (std::ssize(firsts) * fewest_rows_a_station > x.rows()) return {};
  }
  return stations;
}

}  // namespace kriga
