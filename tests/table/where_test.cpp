#include "table/table_reading.hpp"

namespace kriga::table {
namespace {

class Where : public TableReading {
 protected:
  std::string select(std::string_view bytes, const std::vector<std::string>& conditions) {
    options.where.clear();
    for (const std::string& text : conditions) options.where.push_back(parse_condition(text));
    return read(bytes);
  }
};

TEST_F(Where, ComparesNumbersAsTheirColumnIsRead) {
  const std::string text = "x;y\n1.200;1\n2,5;2\n;3\n30;4\nTotal;10\n";
  EXPECT_EQ(select(text, {"x>30"}), "x=1200 y=1");
  EXPECT_EQ(select(text, {"x >= 30"}), "x=1200 y=1; x=30 y=4");
  EXPECT_EQ(select(text, {"x<30"}), "x=2.5 y=2");
  EXPECT_EQ(select(text, {"x<=30", "y>2"}), "x=30 y=4");
  EXPECT_THAT(select(text, {"x<1,5"}), HasSubstr("--where x: '1,5' is not a number"));
  EXPECT_THAT(select(text, {"x<0"}), HasSubstr("no rows that match"));
  EXPECT_EQ(select("x,y\n5%,1\n15%,2\n", {"x>10%"}), "x=15 y=2");
  EXPECT_THAT(select("k,y\na,1\nb,2\n", {"k>1"}), HasSubstr("'a' is not a number"));
}

TEST_F(Where, ComparesTimesAsTheirColumnIsRead) {
  const std::string text =
      "Date,Time,y\n01/02/2024,06:00,1\n01/02/2024,18:00,2\n13/02/2024,00:00,3\n";
  EXPECT_EQ(select(text, {"date>2024-02-01T12:00", "date<2024-02-13"}),
            "Date=2024-02-01T18:00 y=2");
  EXPECT_EQ(select(text, {"time>12:00"}), "Date=2024-02-01T18:00 y=2");
  EXPECT_THAT(select(text, {"date>02/01/2024"}), HasSubstr("order of day and month"));
  EXPECT_THAT(select("t,y\n2024-01-01T10:00+05:00,1\n", {"t>2024-01-01T08:00"}), HasSubstr("zone"));
}

TEST_F(Where, EqualsTakesValuesHoweverTheyAreWritten) {
  EXPECT_EQ(select("x,y\n10mg,1\n20mg,2\n30mg,3\n", {"x!=10"}), "x=20 y=2; x=30 y=3");
  EXPECT_EQ(select("k,x,y\n2,1,1\n2b,2,2\n", {"k=2"}), "x=1 y=1");
  const std::string doses = "d,x,y\n5 mg,1,1\n5mg,2,2\n5 g,3,3\n";
  EXPECT_THAT(select(doses, {"d=5"}), HasSubstr("differ in their unit"));
  EXPECT_EQ(select(doses, {"d=5 mg"}), "x=1 y=1; x=2 y=2");
  const std::string noons = "t,y\n2023-12-31T12:00,1\n2024-01-31T12:00,2\n2024-02-01,3\n";
  for (const char* condition : {"t<=2023", "t<=2023-Q4", "t<=2023-12", "t<=2023-12-31", "t!=2024"})
    EXPECT_EQ(select(noons, {condition}), "t=2023-12-31T12:00 y=1") << condition;
  EXPECT_EQ(select(noons, {"t>2024-01"}), "t=2024-02-01 y=3");
  EXPECT_THAT(select("t,y\n31 Jan 2024 12:00 +0100,1\n", {"t!=2024-01"}), HasSubstr("has a zone"));
  const std::string times = "t,y\n13/01/2024 06:00,1\n13/01/2024 07:00,2\n01/02/2024 00:00,3\n";
  EXPECT_EQ(select(times, {"t=2024-01-13"}), "t=2024-01-13T06:00 y=1; t=2024-01-13T07:00 y=2");
  EXPECT_THAT(select(times, {"t!=2024-01"}), HasSubstr("--dates"));
  options.dates = DateOrder::day_first;
  EXPECT_EQ(select(times, {"t!=2024-01"}), "t=2024-02-01 y=3");
  EXPECT_EQ(select(times, {"t!=2024-01-13 06:00", "t>=2024"}),
            "t=2024-01-13T07:00 y=2; t=2024-02-01 y=3");
}

TEST_F(Where, ACodeForNoValueIsOnNeitherSide) {
  std::string text = "g,y\n-999,0\n";
  for (int i = 1; i < 20; ++i) text += fmt::format("{},{}\n", i, i);
  EXPECT_THAT(select(text, {"g<18"}), HasSubstr("--missing=-999"));
  EXPECT_EQ(select(text, {"g>18"}), "g=19 y=19");
}

TEST_F(Where, AColumnThatStillVariesStaysAnInput) {
  const std::string text = "k,x,y\na,1,1\nb,2,2\nc,3,3\n";
  EXPECT_EQ(select(text, {"k=a, c,d"}), "k=<a> x=1 y=1; k=<c> x=3 y=3");
  EXPECT_THAT(notes, HasSubstr("column 'k' has no 'd'"));
  EXPECT_EQ(select(text, {"k!=a,c"}), "k=<b> x=2 y=2");
  EXPECT_EQ(select(text, {"k=a"}), "x=1 y=1");
}

TEST_F(Where, AValueMayHoldACommaOrASign) {
  EXPECT_EQ(select("k;x;y\n1,5;1;1\n2;2;2\n", {"k=1,5"}), "x=1 y=1");
  const std::string both = "k;x;y\na,b;1;1\na;2;2\n";
  EXPECT_THAT(select(both, {"k=a,b"}), HasSubstr("in double quotes"));
  EXPECT_EQ(select(both, {"k=\"a,b\""}), "x=1 y=1");
  EXPECT_EQ(select(both, {"k=\"a\",\"b\""}), "k=<a> x=2 y=2");
  EXPECT_EQ(select("clay<2um,x,y\n<5,1,1\n7,2,2\n", {"clay<2um=<5"}), "x=1 y=1");
  EXPECT_THROW(parse_condition("k"), UsageError);
}

}  // namespace
}  // namespace kriga::table
