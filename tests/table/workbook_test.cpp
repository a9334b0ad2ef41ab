#include <random>

#include "table/table_reading.hpp"
#include "table/writer.hpp"
#include "workbook/spelling.hpp"

namespace kriga::table {
namespace {

using workbook::Look;

TEST(Workbook, AFormatsCodeSaysWhatItShows) {
  for (const char* code : {"d/m/yy", "[$-409]mmmm\\ d\\,\\ yyyy;@", "h:mm AM/PM", "mm:ss.000",
                           "\"Day \"D", "[Red]yyyy"})
    EXPECT_EQ(workbook::look_of_code(code), Look::time) << code;
  for (const char* code : {"General", "0.00E+00", "0.0\" days\"", "0.0 ms", "[Magenta]0", "[h]:mm",
                           "[$$-409]#,##0_%", "\"open", "@"})
    EXPECT_EQ(workbook::look_of_code(code), Look::number) << code;
  EXPECT_EQ(workbook::look_of_code("0.0%;[Red]-0.0%"), Look::percent);
  for (const char* code : {"General\\%", "0\"%\""})
    EXPECT_EQ(workbook::look_of_code(code), Look::percent_sign) << code;
}

TEST(Workbook, SerialNumbersAreTimesInEitherSystem) {
  const auto time = [](double serial, bool from_1904 = false) {
    return workbook::number_text(serial, Look::time, from_1904);
  };
  EXPECT_EQ(time(45322.354166666664), "2024-01-31T08:30");
  EXPECT_EQ(time(43860, true), "2024-01-31");
  EXPECT_EQ(time(59), "1900-02-28");
  EXPECT_EQ(time(61), "1900-03-01");
  EXPECT_EQ(time(0.75), "18:00");
  EXPECT_EQ(time(45322.99999999999), "2024-02-01");
  EXPECT_EQ(time(-999), "-999");
  EXPECT_EQ(workbook::number_text(0.07, Look::percent, false), "7%");
}

TEST(Workbook, EachColumnHasItsName) {
  EXPECT_EQ(workbook::cell_name(26, 7), "AA7");
  EXPECT_EQ(workbook::cell_name(workbook::most_sheet_columns - 1, 1), "XFD1");
  for (std::size_t j = 0; j < workbook::most_sheet_columns; ++j)
    ASSERT_EQ(workbook::column_of(workbook::cell_name(j, 9)), j);
}

TEST_F(TableReading, ReadsTheWorkbookThatTheWriterWrote) {
  const std::vector<std::string> labels = {"a,b",  "say \"é\" & <go>", "two\nlines", "#1",
                                           "=1+1", "_x0041_",          "a\x01z"};
  std::string bytes;
  Writer writer({"k", "t", "y"}, Writer::Format::xlsx,
                [&](std::string_view more) { bytes += more; });
  std::mt19937_64 random(3);
  Matrix values(3000, 2);
  for (Index i = 0; i < values.rows(); ++i) {
    const std::string time =
        format_time(static_cast<double>(random() % 4'000'000'000) / 86400 - 20'000);
    writer.text(labels[i % labels.size()]);
    writer.value(time);
    values.row(i) << read_time(time)->days[0], std::ldexp(random() - 9e18, random() % 400 - 250.0);
    writer.number(values(i, 1));
  }
  writer.finish();

  Table table = open(bytes);
  const Observations data = read_training(table, {.targets = {"y"}});
  EXPECT_EQ(data.x.columns.at(0).labels, labels);
  EXPECT_EQ(data.x.values.col(1), values.col(0));
  EXPECT_EQ(data.y.values.col(0), values.col(1));
  EXPECT_EQ(data.x.lines.back(), 3001);
  // minizip-ng opens what is left, and finds no sheet.
  EXPECT_THAT(read(bytes.substr(0, bytes.size() / 2)),
              testing::AnyOf(HasSubstr("damaged workbook"), HasSubstr("no .xlsx workbook")));
}

}  // namespace
}  // namespace kriga::table
