#include "data/place.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/name_hints.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

template <typename Value>
Index first_with(const std::vector<Column>& columns, Value Column::*member, Value value) {
  const auto found = std::ranges::find(columns, value, member);
  return found == columns.end() ? -1 : found - columns.begin();
}

std::optional<Place> named_place(const std::vector<Column>& columns) {
  std::vector<CoordinateName> names;
  names.reserve(columns.size());
  for (const Column& column : columns)
    names.push_back(column.kind == ColumnKind::number ? as_coordinate(column.name)
                                                      : CoordinateName());
  for (Index east = 0; east < std::ssize(names); ++east) {
    if (names[east].coordinate != Coordinate::east) continue;
    const auto partner = [&](Coordinate coordinate, bool same_style) -> Index {
      const auto found = std::ranges::find_if(names, [&](const CoordinateName& name) {
        return name.coordinate == coordinate && name.unit == names[east].unit &&
               (!same_style || name.style == names[east].style);
      });
      return found == names.end() ? -1 : found - names.begin();
    };
    if (const Index north = partner(Coordinate::north, true); north >= 0)
      return Place{east, north, partner(Coordinate::depth, false), false, names[east].unit};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Index> Place::columns() const {
  return depth < 0 ? std::vector{east, north} : std::vector{east, north, depth};
}

bool Place::is_among(const std::vector<Index>& chosen) const {
  return std::ranges::count(chosen, east) > 0 && std::ranges::count(chosen, north) > 0;
}

std::optional<Place> find_place(const std::vector<Column>& columns) {
  const Index latitude = first_with(columns, &Column::kind, ColumnKind::latitude);
  const Index longitude = first_with(columns, &Column::kind, ColumnKind::longitude);
  if (latitude >= 0 && longitude >= 0) return Place{longitude, latitude, -1, true, "km"};
  const auto marked = [&](Coordinate one) { return first_with(columns, &Column::coordinate, one); };
  Place place{marked(Coordinate::east), marked(Coordinate::north), marked(Coordinate::depth)};
  if (place.east < 0 || place.north < 0) return named_place(columns);
  place.unit = as_coordinate(columns[place.east].name).unit;
  return place;
}

void check_place(const std::vector<Column>& columns) {
  const auto marked = [&](Coordinate coordinate) {
    return std::ranges::count(columns, coordinate, &Column::coordinate);
  };
  const bool on_plane = marked(Coordinate::none) < std::ssize(columns);
  for (const Column& column : columns) {
    const bool is_latitude = column.kind == ColumnKind::latitude;
    const bool in_degrees = is_latitude || column.kind == ColumnKind::longitude;
    if (in_degrees && on_plane)
      throw DataError("a place is a latitude and a longitude or coordinates on a plane, not both");
    if (column.coordinate != Coordinate::none && column.kind != ColumnKind::number)
      throw DataError(fmt::format("the coordinate '{}' must hold numbers", column.name));
    if (in_degrees &&
        hint_of(column.name) == (is_latitude ? NameHint::longitude : NameHint::latitude)) {
      throw DataError(fmt::format(
          "'{}' is given as the {}; a place is its latitude first, and then its longitude",
          column.name, is_latitude ? "latitude" : "longitude"));
    }
  }
  if (on_plane && (marked(Coordinate::east) != 1 || marked(Coordinate::north) != 1 ||
                   marked(Coordinate::depth) > 1))
    throw DataError("the coordinates are one east, one north, and at most one depth");
}

}  // namespace kriga
