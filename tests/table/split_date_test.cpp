#include "table/table_reading.hpp"

namespace kriga::table {
namespace {

class SplitDates : public TableReading {
 protected:
  SplitDates() { options.joinable.emplace(); }
};

TEST_F(SplitDates, PartsAreOneTimeInThePlaceOfTheFirst) {
  for (const char* text :
       {"Year,Month,Day,Hour,x,y\n1996,2,29,6,7,1\n", "dd,mon,yr,hr,x,y\n29,Feb,1996.0,06:00,7,1\n",
        "#YY MM DD hh mm x y\n96 02 29 06 00 7 1\n", "year,doy,hour,x,y\n1996,60,6,7,1\n",
        "year,month,day,time,x,y\n1996,2,29,6:00,7,1\n"}) {
    EXPECT_EQ(read(text), "date=1996-02-29T06:00 x=7 y=1") << text;
  }
  EXPECT_EQ(read("year,month,x,y\n2023,12,1,1\n2024,,2,2\n"),
            "date=2023-12-01 x=1 y=1; date=nan x=2 y=2");
  EXPECT_EQ(read("year,month,day,hh,mm,ss,y\n2024,1,2,3,4,5.5,1\n"),
            "date=2024-01-02T03:04:05.5 y=1");
}

TEST_F(SplitDates, ColumnsThatOnlyHaveTheNamesStayApart) {
  EXPECT_EQ(read("year,month,day,y\n12,1,5,1\n"), "year=12 month=1 day=5 y=1");
  EXPECT_EQ(read("year,month,day,y\n2023,2,28,1\n2023,2,30,2\n"),
            "year=2023 month=2 day=28 y=1; year=2023 month=2 day=30 y=2");
  EXPECT_THAT(notes, HasSubstr("stay apart, since on line 3 they give '2023-02-30'"));
  EXPECT_EQ(read("t,year,month,y\n2023-02-03,2023,2,1\n"), "t=2023-02-03 year=2023 month=2 y=1");
  EXPECT_EQ(read("year,month,day,mm,y\n2023,2,3,4,1\n"), "date=2023-02-03 mm=4 y=1");
  EXPECT_EQ(read("year,month,day\n2023,2,3\n", "day"), "date=2023-02-01 y=3");
  EXPECT_EQ(read("year,month,tag,y\n2023,2,3,1\n"), "date=2023-02-01 tag=3 y=1");
  EXPECT_EQ(read("Jahr,Monat,Tag,y\n2023,2,3,1\n"), "date=2023-02-03 y=1");
  EXPECT_EQ(read("year,month,day,hour,mm,y\n2023,2,3,4,5,1\n"), "date=2023-02-03T04:00 mm=5 y=1");
  EXPECT_EQ(read("year,month,day,y\n2023,1,7,1\n2023,2,1,2\n"),
            "year=2023 month=1 day=7 y=1; year=2023 month=2 day=1 y=2");
  EXPECT_THAT(notes, HasSubstr("may be those of the week"));
  EXPECT_THAT(read("year,month,y\n2023,1,1\n,2,2\n,3,3\n"), HasSubstr("in only 1 of 3 rows"));
  options.labels = {"month"};
  EXPECT_EQ(read("year,month,y\n2023,2,1\n"), "year=2023 month=<2> y=1");
}

TEST_F(SplitDates, WhereTakesTheWholeOrAPart) {
  const std::string text = "year,month,y\n2023,11,1\n2023,12,2\n2024,1,3\n";
  options.where = {parse_condition("date>=2023-12")};
  EXPECT_EQ(read(text), "date=2023-12-01 y=2; date=2024-01-01 y=3");
  options.where = {parse_condition("date=2022-01")};
  EXPECT_THAT(read(text), HasSubstr("no rows that match"));
  options.where = {parse_condition("year=2023")};
  EXPECT_EQ(read(text), "date=2023-11-01 y=1; date=2023-12-01 y=2");
}

}  // namespace
}  // namespace kriga::table
