#include "data/place.hpp"

#include <gtest/gtest.h>

#include "kriga/error.hpp"

namespace kriga {
namespace {

using Positions = std::vector<Index>;

Positions place_in(const std::vector<std::string>& names) {
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name});
  const std::optional<Place> place = find_place(columns);
  return place ? place->columns() : Positions();
}

TEST(Place, UsualNamesNeedNoMark) {
  EXPECT_EQ(place_in({"elev", "y", "x"}), (Positions{2, 1}));
  EXPECT_EQ(place_in({"Xloc", "Yloc"}), (Positions{0, 1}));
  EXPECT_EQ(place_in({"utm32_e", "utm32_n"}), (Positions{0, 1}));
  EXPECT_EQ(place_in({"Easting (m)", "Northing (m)", "depth_m"}), (Positions{0, 1, 2}));
  EXPECT_EQ(place_in({"x_km", "y_km", "depth_cm"}), (Positions{0, 1}));
}

TEST(Place, OtherNamesMakeNone) {
  for (const std::vector<std::string>& names : {std::vector<std::string>{"x0", "x1"},
                                                {"x1", "y1"},
                                                {"x_velocity", "y_velocity"},
                                                {"x_m", "y_km"},
                                                {"x", "north"},
                                                {"e", "n"}})
    EXPECT_EQ(place_in(names), Positions()) << names[0];
}

TEST(Place, MarksComeBeforeNames) {
  std::vector<Column> columns{{"x"}, {"y"}, {.name = "b", .coordinate = Coordinate::north}};
  EXPECT_THROW(check_place(columns), DataError);
  columns.push_back({.name = "a_km", .coordinate = Coordinate::east});
  const Place place = find_place(columns).value_or(Place());
  EXPECT_EQ(place.columns(), (Positions{3, 2}));
  EXPECT_EQ(place.unit, "km");
}

}  // namespace
}  // namespace kriga
