#include <random>

#include "kriga/execution.hpp"
#include "table/table_reading.hpp"
#include "table/writer.hpp"

namespace kriga::table {
namespace {

TEST_F(TableReading, EveryDialectGivesTheSameNumbers) {
  for (
      const char* text : {
          "x,y\n1.5,-2\n1234.25,4\n",
          "\xEF\xBB\xBF\"x\",\"y\"\r\n\"1.5\",\"-2\"\r\n\"1,234.25\",\"4\"",
          "x;y;\r1,5;−2;\r;;\r1.234,25;4;\r",
          "Y\tx\n-2\t1.5E+00\n\n+4\t1 234.25\n",
          "# Made by a program\n# x y\n  1.5   -2\n1.23425D+03 4\n",
          "sep=;\nx;y\n1,5;-2\n1234,25;4\n",
          "Report on y,\n,\nLatitude,52.1\nSite,north\nx , y\nm,kg\n1.5, -2\n1234.25, 4\nTotal,2\n",
          "```csv\nx,y\n1.5,-2\nx,y\n1234.25,4\n```\n",
          ",x,y,remark\n0,1.5,-2,\n1,1234.25,4\n2,#DIV/0!,3,\"a, \"\"b\"\"\nc\"\n3,7,NA,\n4,-,1,\n",
          "| x | y |\n|---|---|\n| 1.5 | -2 |\n| 1234.25 | 4 |\n",
      }) {
    EXPECT_EQ(read(text), "x=1.5 y=-2; x=1234.25 y=4") << text;
  }
}

TEST_F(TableReading, DoubtIsAnErrorThatNamesThePlaceAndTheCure) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"x,y\n1,2\nabout 2,3\n4,5\n", "column 'x', line 3: 'about 2'", "--missing"},
      {"x,y\n1.5 m,2\n2.5 km,3\n", "column 'x', line 2: '1.5 m'", "--labels"},
      {"x,y\nND,1\nND,2\n0.5,3\n", "column 'x', line 2: 'ND'", "--missing 'ND'"},
      {"x,y\n1,2\n2,inf\n", "column 'y', line 3", "is not a number"},
      {"x,y\n\"1,200\",2\n15,3\n", "column 'x', line 2", "--decimal"},
      {"x;y\n1.200;2\n15;3\n", "column 'x', line 2", "--decimal"},
      {"x;y\n1.5;2\n2,5;3\n", "column 'x', line 3", "decimal mark"},
      {"x,y\n01/02/2024,2\n03/04/2024,3\n", "column 'x', line 2", "--dates dmy or --dates mdy"},
      {"x,y\n13/02/2024,2\n02/14/2024,3\n", "column 'x', line 3", "order of day and month"},
      {"x,y\n2024-02-28,2\n2024-02-30,3\n", "column 'x', line 3", "is not a date"},
      {"x,y\n2024-02-28 10:00Z,2\n2024-02-28 11:00,3\n", "column 'x', line 3", "time zone"},
      {"x,y\nDec-68,2\nJan-69,3\n", "column 'x', line 2", "four digits"},
      {"x\ty\n1.234\t2\n987\t3\n", "column 'x', line 2", "--decimal"},
      {"x,y\nND,1\nND,2\n5,3\n", "column 'x', line 2: 'ND'", "--missing 'ND'"},
      {"k,y\nc,ND\na,2\nb,3\n", "column 'y', line 2: 'ND'", "--missing 'ND'"},
      {"x,y\n1-Jan,1\n2-Jan,2\n", "column 'x', line 2", "no plain number or date"},
      {"x,y\n1,yes\n2,no\n3,y\n4,no\n5,yes\n", "line 4: 'y'", "says the same as 'yes'"},
      {"x,y\n1,a\n2,b\n", "column 'y', line 2", "too many for classes"},
      {"x,y\n1,low\n2,low\n3,low\n4,7\n", "column 'y', line 2: 'low'", "--labels"},
      {"x,y\n1,yes\n2,no\n3,?\n4,no\n5,no\n", "column 'y', line 4: '?'", "--missing '?'"},
      {"x,y\n1,yes\n2,no\n3,Yes\n4,no\n", "column 'y', line 4: 'Yes'", "Write them alike"},
      {"x,y\n1,<1\n2,<2 mg\n3,4\n", "column 'y', line 3: '<2 mg'", "is not a number"},
      {"x;y\n1;<0,5\n2;1.5\n", "column 'y', line 3", "decimal mark"},
      {"x,y\n1,\">1,000\"\n2,15\n", "column 'y', line 2", "--decimal"},
      {"x,y\n<1,1\n2,2\n3,3\n", "column 'x', line 2: '<1'", "--missing"},
      {"x,y\n1,10\n2,12\n4,11\n5,9\n12,42\n", "line 6 may be totals", "--footer 1"},
      {"k,y\na,1\nb,2\nc,4\nMaximum,9\nSource: lab,\n", "lines 5, 6 may be totals", "--footer 2"},
      {"k,y\na,1\nb,2\nc,6\nMean,3\nSpread,2.2\nMax,6\n", "lines 6, 7 may be", "--footer 2"},
      {"k,y\nTotal,7\na,1\nb,2\nc,4\n", "line 2 may be totals", "Take such rows out"},
      {"k,x,y\na,4,1\nb,2,2\nTotal,6,9\nc,4,3\n", "line 4 may be totals", "--footer 0"},
      {"x,y,k\n1,10,a\n2,12,\"\n3,11,\"\n4,9,b\n", "column 'k', line 3", "swallows"},
      {"\"x\" \"y\"\n\"1\" 0.5 10\n\"2\" 1.5 12\n", "line 2", "row names"},
      {"x,y\n1,2\n1,5,3\n4,5\n", "line 3: 3 cells", "quotes"},
      {"x z y\n1 2 3\n1 2\n4 5 6\n", "line 3: 2 cells", "NA"},
      {"x,y\n\"a,2\nb,3\n\"c,4\n", "line 2", "quote is not closed"},
      {"x,y\na,2\n\xE9,3\n", "line 3", "--encoding"},
      {"x,y\nnorth,2\nsouth,3\nNorth,4\n", "column 'x', line 4: 'North'", "--labels"},
      {"x,y\nJan-01,1\nJan-08,2\nJan-29,3\nFeb-05,4\n", "line 2: 'Jan-01'", "month and a day"},
      {"x,y\nJan 20,1\nFeb 20,2\nMrz 20,3\n", "line 2: 'Jan 20'", "dates like 2024-01-31"},
      {"x,y\ngen 21,1\nfeb 21,2\nmag 21,3\ngiu 21,4\n", "line 2", "dates like 2024-01-31"},
      {"date,y\n240101,1\n240104,2\n", "line 2: '240101'", "--dates dmy or"},
      {"k,y\n1/2\",1\n\"1,2\n3/4\",3\n1/2\",4\n", "column 'k', line 3", "swallows"},
      {"x,y\n1,5\n2,6\n3,-99.9\n4,7\n", "column 'y', line 4: -99.9", "--missing=-99.9"},
      {"x,y\n1,5\n9999,6\n3,7\n9999,7\n", "column 'x', line 3 and 1 more", "--real=9999"},
      {"y,x,y\n1,2,3\n", "columns 1 and 3", "Rename"},
  };
  for (const auto& [text, place, cure] : cases) {
    EXPECT_THAT(read(text), testing::AllOf(HasSubstr(place), HasSubstr(cure))) << text;
  }
}

TEST_F(TableReading, OneCellSettlesItsWholeColumn) {
  EXPECT_EQ(read("x,y\n01/02/2024,1\n13/02/2024,2\n"), "x=2024-02-01 y=1; x=2024-02-13 y=2");
  EXPECT_EQ(read("x,y\n01/02/2024,1\n02/13/2024,2\n"), "x=2024-01-02 y=1; x=2024-02-13 y=2");
  EXPECT_EQ(read("x;y\n1.200;1\n2,5;2\n"), "x=1200 y=1; x=2.5 y=2");
  EXPECT_EQ(read("x;y\n1.200;1\n2.5;2\n"), "x=1.2 y=1; x=2.5 y=2");
  EXPECT_EQ(read("x,y\n20231231,1\n20240101,2\n"), "x=2023-12-31 y=1; x=2024-01-01 y=2");
  EXPECT_EQ(read("x,y\n20231231,1\n20240100,2\n"), "x=20231231 y=1; x=20240100 y=2");
}

TEST_F(TableReading, EachLimitIsItsOwnRows) {
  for (const char* text :
       {"k,y\na,<0.5\nb,2\nc,>9999\nd,<=.25\n", "k;y\na;≤ 0,5\nb;2\nc;>= 9.999\nd;< 0,25\n",
        "Lab 4\nk\ty\n\tmg/l\na\t<5e-1\nb\t2\nc\t≥9999\nd\t<0.25\nTotal\t2\n"}) {
    EXPECT_EQ(read(text), "k=<a> y≤0.5; k=<b> y=2; k=<c> y≥9999; k=<d> y≤0.25") << text;
  }
  options.missing = {"<0.5"};
  EXPECT_EQ(read("x,y\n1,<0.5\n2,<1\n"), "x=2 y≤1");
}

TEST_F(TableReading, AClassOfOneRowIsNoted) {
  EXPECT_THAT(read("x,y\n1,yes\n2,no\n3,yse\n4,no\n5,yes\n"), HasSubstr("<no> <yes> <yse>"));
  EXPECT_THAT(notes, HasSubstr("line 4: 'yse' is taken for a class, and no other row has it"));
}

TEST_F(TableReading, WordsAreClassesWithTheDenialFirst) {
  EXPECT_EQ(read("x,y\n1,Yes\n2,no\n3,\n4,no\n"), "x=1 y=1; x=2 y=0; x=4 y=0 <no> <Yes>");
  EXPECT_THAT(read("x,y\n1,+\n2,-\n3,+\n"), HasSubstr("<-> <+>"));
  EXPECT_THAT(read("x,y\n1,stable\n2,unstable\n3,stable\n"), HasSubstr("<unstable> <stable>"));
  EXPECT_EQ(read("y,k\nY,a\nY,b\nN,a\n"), "k=<a> y=1; k=<b> y=1; k=<a> y=0 <N> <Y>");
  EXPECT_THAT(read("x,y\n1,none\n2,mild\n3,bad\n4,none\n5,bad\n"),
              HasSubstr("<bad> <mild> <none>"));
  options.labels = {"y"};
  EXPECT_THAT(read("x,y\n1,10\n2,9\n3,10\n"), HasSubstr("y=1 <9> <10>"));
}

TEST_F(TableReading, DatesMayLookLikeNumbers) {
  EXPECT_EQ(read("x;y\n12.2024;1\n01.2025;2\n"), "x=2024-12-01 y=1; x=2025-01-01 y=2");
  EXPECT_EQ(read("x;y\n10.2024;1\n11.2025;2\n"), "x=10.2024 y=1; x=11.2025 y=2");
  const std::string months = "x,y\n202410,1\n202411,1\n202412,1\n202501,1\n202502,1\n202503,1\n";
  EXPECT_THAT(read(months), HasSubstr("x=2024-12-01 y=1; x=2025-01-01 y=1"));
  EXPECT_THAT(read(months + "202504,1\n202505,1\n202506,1\n202513,1\n"), HasSubstr("line 11"));
  EXPECT_EQ(read("Month,y\n202401,1\n"), "Month=2024-01-01 y=1");
  EXPECT_EQ(read("x,y\n199805,1\n200110,2\n"), "x=199805 y=1; x=200110 y=2");
  EXPECT_EQ(read("x,y\n2024013123,1\n202402010030,2\n"),
            "x=2024-01-31T23:00 y=1; x=2024-02-01T00:30 y=2");
  EXPECT_EQ(read("x,y\n1704010100,1\n1704010200,2\n"), "x=1704010100 y=1; x=1704010200 y=2");
  EXPECT_EQ(read("x,y\n2020-W53,1\n2021-W01,2\n"), "x=2020-12-28 y=1; x=2021-01-04 y=2");
}

TEST_F(TableReading, TerseDatesNeedTheirColumnsName) {
  EXPECT_EQ(read("month,y\n2020.09,1\n2020.1,2\n2021.01,3\n"),
            "month=2020-09-01 y=1; month=2020-10-01 y=2; month=2021-01-01 y=3");
  EXPECT_EQ(read("month,y\n2020.04,1\n2020.13,2\n"), "month=2020.04 y=1; month=2020.13 y=2");
  EXPECT_EQ(read("date,y\n2024060,1\n"), "date=2024-02-29 y=1");
  options.dates = DateOrder::year_first;
  EXPECT_EQ(read("date,y\n200105,1\n200131,2\n"), "date=2020-01-05 y=1; date=2020-01-31 y=2");
  EXPECT_EQ(read("x,y\n240105,1\n240131,2\n"), "x=240105 y=1; x=240131 y=2");
}

TEST_F(TableReading, MonthsAndCodesThatResembleFaultsStay) {
  EXPECT_THAT(read("x,y\nJan-22,1\nFeb-22,1\nJan-23,1\nFeb-23,1\nJan-24,1\nFeb-24,1\n"),
              HasSubstr("x=2024-02-01"));
  EXPECT_THAT(read("x,y\nJun-58,1\nJun-59,1\nJun-60,1\n"), HasSubstr("x=2060-06-01"));
  EXPECT_EQ(read("k,y\nLOT 5,1\nv1.10,2\nCAD1,3\n"), "k=<LOT 5> y=1; k=<v1.10> y=2; k=<CAD1> y=3");
}

TEST_F(TableReading, AMarkThatIsAlsoANameMakesNoHeader) {
  const std::string buoy = "#YY MM WVHT\n#yr mo m\n2022 08 2.1\n2022 09 MM\n2022 10 1.9\n";
  options.expected = {"MM"};
  EXPECT_EQ(open(buoy).column_name(2), "WVHT");
  EXPECT_THAT(read(buoy, "WVHT"), HasSubstr("--missing 'MM'"));
}

TEST_F(TableReading, TheLastLetterOfAnEncodingWithAccentsIsRead) {
  options.encoding = "windows-1258";
  EXPECT_EQ(read("y,k\n1,Hue\n2,Hoa"), "k=<Hue> y=1; k=<Hoa> y=2");
}

TEST_F(TableReading, ADateAndTheTimeBesideItAreOneInstant) {
  EXPECT_EQ(read("Date,Time,y\n2024-01-01,11:00 p.m.,1\n2024-01-02,00:30,2\n2024-01-02,,3\n"),
            "Date=2024-01-01T23:00 y=1; Date=2024-01-02T00:30 y=2");
  EXPECT_EQ(read("Date,Sunrise,y\n2024-01-01,08:00,1\n"),
            "Date=2024-01-01 Sunrise=1970-01-01T08:00 y=1");
  EXPECT_EQ(read("Dive date,Dive time,y\n2024-01-01,08:00,1\n"), "Dive date=2024-01-01T08:00 y=1");
  read("Time,y\n23:50,1\n00:00,2\n");
  EXPECT_THAT(notes, HasSubstr("line 3: '00:00' is read as a time of day"));
}

TEST_F(TableReading, SummariesAreNoData) {
  const std::string clean = "k,x,y\nA,1,10\nA,2,12\nB,3,11\nB,4,15\n";
  const std::string expected = read(clean);
  for (const char* footer :
       {"Mean,2.5,12\nSD,1.29,2.16\n", "All,10,48\n", ",10,48\n", "Total général,10,48\n",
        ",,\nTotal,10,48\nAverage,2.5,12\nCount,4,4\n", "N,4,4\nMittelwert,2.5,12\n", "(4 rows)\n",
        "Mean (n=4),2.5,12\nStd. Dev.,1.3,2.2\nCV%,52,18\n\nSource: lab,,\n",
        "Grand Total,2.5,12\n"}) {
    EXPECT_EQ(read(clean + footer), expected) << footer;
  }
  EXPECT_EQ(
      read(
          "k,x,y\nA,1,10\nA,2,12\nA Total,3,22\nB,3,11\nB,4,15\nB Total,7,26\nGrand Total,10,48\n"),
      expected);
  EXPECT_THAT(notes, HasSubstr("lines 4, 7, 8 as totals"));
  EXPECT_EQ(read("k,x,y\nA,1,10\nTotal,1,10\nA,2,12\nB,3,11\nB,4,15\nTotal,9,38\n"), expected);
  EXPECT_EQ(read("k,x,y\nA,1,10\nA,2,12\nMean,1.5,11\nSD,0.7,1.4\nB,3,11\nB,4,15\nMean,3.5,13\nSD,"
                 "0.7,2.8\n"),
            expected);
  EXPECT_EQ(read("x,k,y\n2023,a,1\n2023,b,3\n2023,Total,4\n"),
            "x=2023 k=<a> y=1; x=2023 k=<b> y=3");
  EXPECT_EQ(read("x,y\n2024-01-01,1\n2024-01-02,2\nMin,1\nMax,2\n"),
            "x=2024-01-01 y=1; x=2024-01-02 y=2");
  EXPECT_THAT(read(clean + "Min,1,10\nMax,4,15\n"), HasSubstr("--footer 2"));
}

TEST_F(TableReading, DataThatResembleSummariesStay) {
  const std::string clean = "k,x,y\nA,1,10\nA,2,12\nB,3,11\n";
  const std::string expected = read(clean);
  EXPECT_EQ(read("x,y\n0,0\n1,10\n2,20\n3,30\n"), "x=0 y=0; x=1 y=10; x=2 y=20; x=3 y=30");
  EXPECT_EQ(notes, "");
  EXPECT_EQ(read(clean + "Total,1,20\nTotal,2,21\n"),
            expected + "; k=<Total> x=1 y=20; k=<Total> x=2 y=21");
  EXPECT_THAT(notes, testing::Not(HasSubstr("skipped")));
  EXPECT_EQ(read(clean + "SD,4,15\n"), expected + "; k=<SD> x=4 y=15");
  EXPECT_EQ(read(clean + "Total nitrogen,4,15\n"), expected + "; k=<Total nitrogen> x=4 y=15");
  EXPECT_THAT(read("x,y\n2024-01-01,1\n2024-01-02,2\n2024-01-03,2\n2024-01-04,5\n"),
              HasSubstr("y=5"));
  options.footer = 0;
  EXPECT_EQ(read(clean + "Total,6,33\n"), expected + "; k=<Total> x=6 y=33");
  options.footer = 2;
  EXPECT_EQ(read(clean + "Total,6,33\nC,4,15\nend\n"), expected);
}

TEST_F(TableReading, WhereComparesDeclaredLabelsAsText) {
  options.where = {parse_condition("k=North")};
  EXPECT_THAT(read("k,x,y\nNorth,1,2\nnorth,3,4\n"), HasSubstr("line 3: 'north' is nearly"));
  options.where = {parse_condition("k=1.1")};
  options.labels = {"k"};
  EXPECT_EQ(read("k,x,y\n1.1,1,2\n1.10,3,4\n"), "x=1 y=2");
}

TEST_F(TableReading, OptionsSettleDoubt) {
  options.dates = DateOrder::month_first;
  options.decimal = DecimalMark::comma;
  options.encoding = "windows-1252";
  options.missing = {"-999"};
  options.labels = {"k"};
  options.where = {parse_condition("use=1")};
  EXPECT_EQ(read("\xE9;k;y;use\n01/02/2024;7;1.200;1,0\n01/03/2024;7;-999,0;1\n01/04/2024;8;x;0\n"),
            "é=2024-01-02 k=<7> y=1200");
}

TEST_F(TableReading, LabelsAreTheirText) {
  EXPECT_EQ(read("k,ВЕС\ne\u0301,1\né,2\nnone,3\nTotal,4\n2b,5\nTotal,6\n", "вес"),
            "k=<é> y=1; k=<é> y=2; k=<none> y=3; k=<Total> y=4; k=<2b> y=5; k=<Total> y=6");
  EXPECT_EQ(read("plot name\ty\nrow-a 1\t2\t\nrow-a 2\t3\n"),
            "plot name=<row-a 1> y=2; plot name=<row-a 2> y=3");
  EXPECT_THAT(notes, HasSubstr("line 5: 'Total' is taken for a label"));
  options.labels = {"k"};
  EXPECT_EQ(read("k,y\nAa,1\n#2,2\nAA,3\nTotal,4\n"), "k=<Aa> y=1; k=<AA> y=3");
  EXPECT_THAT(notes, testing::AllOf(HasSubstr("line 3 for the #"), HasSubstr("line 5 as totals")));
}

TEST_F(TableReading, OnlyARowWithNoInputAndAColumnThatIsMostlyEmptyAreLeftOut) {
  EXPECT_EQ(read("x,a,b,c,y\n1,,1,,1\n,,1,,2\n,1,,,3\n4,1,,,4\n5,,1,,5\n"),
            "x=1 b=1 y=1; x=nan b=1 y=2; x=4 b=nan y=4; x=5 b=1 y=5");
  EXPECT_THAT(notes,
              testing::AllOf(HasSubstr("'a' is not an input"), HasSubstr("'c' is not an input"),
                             HasSubstr("1 of 5 rows for a missing value in 'b', 'x': line 4")));
}

TEST_F(TableReading, AnOptionalColumnCostsNoRow) {
  Table table = open("x,dose,k,day\n1,5,a,01/02/2024\n2,high,,01/03/2024\n3,-,b,\n");
  Observations data = table::read(
      table,
      {.inputs = {{"x"}},
       .optional = {
           {"dose"}, {"absent"}, {"k", ColumnKind::label, {"b", "a"}}, {"day", ColumnKind::time}}});
  keep_observed(data, table, {}, nullptr);
  const Matrix gaps_as_nine = data.x.values.array().isNaN().select(9, data.x.values);
  EXPECT_EQ(gaps_as_nine, (Matrix{{1, 5, 1, INFINITY}, {2, INFINITY, 9, INFINITY}, {3, 9, 0, 9}}));
  EXPECT_THAT(notes, HasSubstr("--dates"));
}

TEST_F(TableReading, GslibNamesItsColumnsOneALine) {
  const std::string rows = "  1.5  -2\n 1234.25\t4\n";
  EXPECT_EQ(read("Survey, 2nd part; y\n2\nDepth in m\ny\n" + rows),
            "Depth in m=1.5 y=-2; Depth in m=1234.25 y=4");
  EXPECT_EQ(read("\r\n2  50 50 1\r\nx\r\ny\r\n" + rows), "x=1.5 y=-2; x=1234.25 y=4");
  EXPECT_EQ(notes, "");
  EXPECT_THAT(read("A\n2\nx\ny\n1 2\n3\n4 5\n"), HasSubstr("line 6: 1 cell"));
  EXPECT_EQ(open("y\n1\nlost\n3\n").rows(), 3);
}

TEST_F(TableReading, LabelsAreTheSameFromOnePassOrTwo) {
  std::string text = "k,id,y\n";
  for (int i = 0; i < 12'000; ++i)
    text +=
        fmt::format("{},S{},{}\n", i % 7 == 6 ? "" : fmt::format("site {}", i * 5 % 7), i, i % 9);
  Table table = open(text);
  const Selection selection{
      .inputs = {{"k", ColumnKind::label, {"site 3"}}, {"id", ColumnKind::label}}};
  const Inputs kept = table::read(table, selection).x;
  const Inputs again = table::read(table, selection).x;
  EXPECT_THAT(kept.columns[0].labels,
              testing::ElementsAre("site 3", "site 0", "site 5", "site 1", "site 6", "site 4"));
  EXPECT_EQ(kept.columns[0].labels, again.columns[0].labels);
  EXPECT_EQ(kept.columns[1].labels.size(), 12'000);
  const auto gaps_as_nine = [](const Matrix& x) { return Matrix(x.array().isNaN().select(9, x)); };
  EXPECT_EQ(gaps_as_nine(kept.values), gaps_as_nine(again.values));
}

TEST_F(TableReading, ARecordMayStraddleAnyBlock) {
  const std::string long_cell(300'000, 'a');
  for (int shift = 0; shift < 8; ++shift) {
    std::string text = "k,y" + std::string(shift, ' ') + "\r\n";
    for (int i = 0; i < 30'000; ++i) text += "\"\r\nb\",1\r\n";
    Table table = open(text + "\"" + long_cell + "\",2");
    const Observations data = read_training(table, {.targets = {"y"}});
    EXPECT_EQ(data.x.lines.back(), 60'002);
    EXPECT_THAT(data.x.columns[0].labels, testing::ElementsAre("b", long_cell));
  }
}

TEST(Cell, ShortNumbersAreThoseOfTheGeneralReader) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string cell = random() % 2 == 0 ? "-" : "";
    for (auto count = 1 + random() % 17; count > 0; --count)
      cell += "01234567890123456789.,"[random() % 22];
    const Number either = read_number(cell);
    for (const DecimalMark mark : {DecimalMark::point, DecimalMark::comma}) {
      const double number = either.both().at(static_cast<int>(mark));
      ASSERT_THAT(number, testing::NanSensitiveDoubleNear(read_number(cell, mark), 0)) << cell;
    }
  }
}

TEST(Writer, WritesInfinityAsEachFormatAllows) {
  for (const auto& [format, expected] : {std::pair(Writer::Format::csv, "y\n-inf\n"),
                                         {Writer::Format::json, "[\n  {\"y\": null}\n]\n"}}) {
    std::string text;
    Writer writer({"y"}, format, [&](std::string_view bytes) { text += bytes; });
    writer.number(-std::numeric_limits<double>::infinity());
    writer.finish();
    EXPECT_EQ(text, expected);
  }
}

/// Many batches of rows, with `odd` in place of the row whose x is `at`.
std::string long_table(int at = -1, std::string_view odd = "") {
  std::string text = "x;y\n";
  for (int i = 0; i < 40'000; ++i)
    text += i == at ? std::string(odd) : fmt::format("{};1.{:03}\n", i, i % 1000);
  return text;
}

TEST_F(TableReading, ALateCellSettlesALongColumnOnAnyThreads) {
  for (const int threads : {1, 4}) {
    const ExecutionScope scope({.threads = threads});
    for (const auto& [odd, first] : {std::pair("7;2.5\n", 1.001), {"7;2,5\n", 1001}}) {
      Table table = open(long_table(39'990, odd));
      const Observations data = read_training(table, {.targets = {"y"}});
      EXPECT_EQ(data.y.values(1, 0), first);
      EXPECT_EQ(data.y.values(39'990, 0), 2.5);
      EXPECT_EQ(data.x.values(39'999, 0), 39'999);
      EXPECT_EQ(data.x.lines.back(), 40'001);
      // The values that were kept, and those read anew.
      const Observations again = read_training(table, {.targets = {"y"}});
      EXPECT_EQ(again.y.values, data.y.values);
      EXPECT_EQ(again.x.lines, data.x.lines);
    }
  }
}

TEST_F(TableReading, TheFirstFaultOfALongTableIsTheOneNamed) {
  const ExecutionScope scope({.threads = 4});
  for (const int at : {5000, 20'000, 39'999})
    EXPECT_THAT(read(long_table(at, "1;2;3\n") + "\"4;5\n"),
                HasSubstr(fmt::format("line {}: 3 cells", at + 2)));
  EXPECT_THAT(read(long_table() + "\"4;5\n"), HasSubstr("line 40002: a quote is not closed"));
  options.decimal = DecimalMark::point;
  EXPECT_THAT(read(long_table() + "799980000;59980\n"), HasSubstr("line 40002 may be totals"));
}

TEST_F(TableReading, ReadsWhatTheWriterWroteAcrossManyBlocks) {
  std::mt19937_64 random(3);
  const std::vector<std::string> labels = {"a,b",     "say \"é\"", "two\r\nlines", "#1",
                                           "字;\t字", "+ve",       "'=1",          "'tis"};
  std::string text;
  std::vector<double> numbers;
  Writer writer({"-k", "y"}, Writer::Format::csv, [&](std::string_view bytes) { text += bytes; });
  for (std::size_t i = 0; i < 20'000; ++i) {
    writer.text(labels[i % labels.size()]);
    writer.number(numbers.emplace_back(std::ldexp(random() - 9e18, random() % 400 - 250.0)));
  }
  writer.finish();

  Table table = open(text);
  const Observations data = read_training(table, {.targets = {"y"}});
  EXPECT_EQ(data.x.columns.at(0).name, "-k");
  EXPECT_EQ(data.x.columns.at(0).labels, labels);
  EXPECT_TRUE(std::ranges::equal(data.y.values.col(0), numbers));
  EXPECT_EQ(data.x.lines.back(), 1 + 20'000 + 20'000 / labels.size());
}

}  // namespace
}  // namespace kriga::table
