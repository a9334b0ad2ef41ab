#include "table/table_reading.hpp"

namespace kriga::table {
namespace {

TEST_F(TableReading, CellsThatShareAUnitAreNumbers) {
  for (const auto& [first, second, unit] :
       std::vector<std::array<const char*, 3>>{{"1.5%", "-1200 %", "%"},
                                               {"$1.5", "\"-$1,200\"", "$"},
                                               {"\"1,5 €\"", "\"€-1.200,0\"", "€"},
                                               {"USD 1.5", "USD -1200", "USD"},
                                               {"PLN1.50", "PLN-1200.00", "PLN"},
                                               {"1.5 ms", "-1.2e3ms", "ms"},
                                               {"1.5\u00A0°C", "−1 200 °C", "°C"},
                                               {"1.5 m/s2", "-1200 m/s2", "m/s2"}}) {
    EXPECT_EQ(read(fmt::format("x,y\n{},1\nNA,2\n{},3\n", first, second)), "x=1.5 y=1; x=-1200 y=3")
        << unit;
    EXPECT_THAT(notes, HasSubstr(fmt::format("'x' is read as numbers in '{}'", unit)));
  }
  EXPECT_EQ(read("x,y\n10mg,2\n20mg,3\n"), "x=10 y=2; x=20 y=3");
}

TEST_F(TableReading, UnitsLeaveTheHeaderTheFooterAndLimitsAsTheyWere) {
  EXPECT_EQ(read("Lab 4\nk;y\na;$5\nb;$7\nc;$1\nTotal;$13\n"), "k=<a> y=5; k=<b> y=7; k=<c> y=1");
  EXPECT_EQ(read("400 nm,410 nm\n1,2\n3,4\n", "410 nm"), "400 nm=1 y=2; 400 nm=3 y=4");
  EXPECT_EQ(read("x,y\n1,<0.5 mg\n2,2 mg\n3,>9\n4,3 mg\n"), "x=1 y≤0.5; x=2 y=2; x=3 y≥9; x=4 y=3");
  options.missing = {"-999"};
  EXPECT_EQ(read("x,y\n1,2 m\n2,-999 m\n3,4 m\n"), "x=1 y=2; x=3 y=4");
}

TEST_F(TableReading, WestAndSouthAreNegative) {
  EXPECT_EQ(read("a,b,y\n10°W,5.5° S,1\n2°E,3°N,2\n"), "a=-10 b=-5.5 y=1; a=2 b=3 y=2");
  EXPECT_THAT(read("lon,y\n10.5 W,1\n9.5 W,2\n"), HasSubstr("west and south as negative"));
  EXPECT_THAT(read("lat,y\n33.5 deg S,1\n3.5 deg S,2\n"), HasSubstr("west and south as negative"));
  EXPECT_EQ(read("power,y\n10W,1\n9W,2\n"), "power=10 y=1; power=9 y=2");
}

TEST_F(TableReading, CapitalsThatAreNoUsualUnitMakeACode) {
  EXPECT_EQ(read("k,y\n2WD,1\n4WD,2\n"), "k=<2WD> y=1; k=<4WD> y=2");
  EXPECT_EQ(read("x,y\n1A,1\n1.5A,2\n2A,3\n"), "x=1 y=1; x=1.5 y=2; x=2 y=3");
  EXPECT_EQ(read("y\n2.4 ms\n"), read("y\n2.4\n"));
}

TEST_F(TableReading, AColumnHasOneUnit) {
  EXPECT_THAT(read("x,y\n250ms,1\n500ms,2\n1s,3\n"), HasSubstr("differ in their unit"));
  EXPECT_THAT(read("x,y\n2 ms,1\n3 ms,2\n1 s,3\n"),
              HasSubstr("line 4: '1 s' and '2 ms' on line 2 differ in their unit"));
  EXPECT_THAT(read("x,y\n1,5%\n2,0.07\n3,9%\n"),
              HasSubstr("line 3: '0.07' and '5%' on line 2 differ in their unit"));
  EXPECT_THAT(read("x,y\n2 ms,1\nslow,2\n1 ms,3\n"), HasSubstr("--missing 'slow'"));
  EXPECT_THAT(read("x,y\n\"$1,200\",1\n$15,2\n"), HasSubstr("--decimal"));
  EXPECT_EQ(read("k,y\n2b,1\n2b,2\n3a,3\n"), "k=<2b> y=1; k=<2b> y=2; k=<3a> y=3");
  EXPECT_EQ(read("k,y\n2x4,1\n3x4,2\n"), "k=<2x4> y=1; k=<3x4> y=2");
}

}  // namespace
}  // namespace kriga::table
