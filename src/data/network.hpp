// Rows that each have a time and a place: stations, moving sensors, or scattered readings.
#pragma once

#include <optional>
#include <vector>

#include "kriga/data.hpp"

namespace kriga {

/// Positions among the columns.
struct Network {
  Index time = 0;
  std::vector<Index> place;
};

/// A place, or numbers that are named as a latitude and a longitude; and a date, or else a number
/// under a time's name.
std::optional<Network> network_in(const std::vector<Column>& columns);
/// The same, where the rows have enough times and places to show how both matter.
std::optional<Network> find_network(const Inputs& x);

/// For each row, the first that has its place. Empty unless the places are stations, which most
/// rows come back to.
std::vector<Index> stations_of(const Matrix& x, const Network& network);

}  // namespace kriga
