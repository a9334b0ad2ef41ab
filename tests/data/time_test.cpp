#include "data/time.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <ctime>
#include <random>

namespace kriga {
namespace {

/// The ISO spelling under each order, or "-", joined unless they agree.
std::string meanings(std::string_view text) {
  const auto time = read_time(text);
  if (!time) return "none";
  std::array<std::string, 3> each;
  for (std::size_t k = 0; k < each.size(); ++k) {
    each.at(k) = std::isnan(time->days.at(k)) ? "-" : format_time(time->days.at(k));
  }
  return each[0] == each[1] && each[1] == each[2] ? each[0]
                                                  : each[0] + " " + each[1] + " " + each[2];
}

TEST(Time, ReadsTheUsualSpellings) {
  for (const char* text : {"2024-01-31", "2024/1/31", "2024.01.31", "20240131", "31 Jan 2024",
                           "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024", "2024年1月31日",
                           "31JAN2024", "2024-031", "2024-01-30 24:00", "2024-01-31 12:00 AM"}) {
    EXPECT_EQ(meanings(text), "2024-01-31") << text;
  }
  for (const char* text : {"2024-01-31T14:05:09Z", "2024-01-31 2:05:09 pm",
                           "2024-01-31T15:35:09+01:30", "2024-01-31 09:05:09 -0500",
                           "20240131T140509", "2024-031T14:05:09Z", "Wed Jan 31 14:05:09 UTC 2024",
                           "2024-02-01 00:05:09 GMT+10", "2024-01-31T14:05:09.000000000"}) {
    EXPECT_EQ(meanings(text), "2024-01-31T14:05:09") << text;
  }
  for (const char* text :
       {"2024-04", "2024/4", "04/2024", "Apr 2024", "Apr-24", "2024-Q2", "Q2 2024", "2024M04"}) {
    EXPECT_EQ(meanings(text), "2024-04-01") << text;
  }
  EXPECT_EQ(meanings("8:30:00.25"), "1970-01-01T08:30:00.25");
}

TEST(Time, KeepsEveryOrderThatFits) {
  EXPECT_EQ(meanings("03/04/2024"), "2024-04-03 2024-03-04 -");
  EXPECT_EQ(meanings("13.04.2024 6:00"), "2024-04-13T06:00 - -");
  EXPECT_EQ(meanings("4/13/69"), "- 1969-04-13 -");
  EXPECT_EQ(meanings("01-02-03"), "2003-02-01 2003-01-02 2001-02-03");
}

TEST(Time, RefusesWhatIsNoTime) {
  for (const char* text : {"",
                           "May",
                           "2024",
                           "2024.5",
                           "1.2.3",
                           "10-20",
                           "24-Mar",
                           "2023-02-29",
                           "2024-13",
                           "2023-366",
                           "2024-000",
                           "2024.031",
                           "2024-01-31 x",
                           "2024-01-31 25:00",
                           "2024-01-31 10:00 EST",
                           "1 2 2024",
                           "10:00-11:00",
                           "2024-W05-3",
                           "2024-01-31 13:00 pm",
                           "M01"}) {
    EXPECT_EQ(meanings(text), "none") << text;
  }
}

TEST(Time, AgreesWithTheCLibrary) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto second = static_cast<std::time_t>(random() % 40'000'000'000) - 20'000'000'000;
    std::tm parts{};
    std::array<char, 64> text{};
    std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S", gmtime_r(&second, &parts));
    const double days = read_time(text.data()).value().days[0];
    ASSERT_NEAR(days * seconds_per_day, static_cast<double>(second), 1e-4) << text.data();
    ASSERT_EQ(read_time(format_time(days)).value().days[0], days) << text.data();
  }
}

TEST(Time, MonthsEndWhereTheCalendarDoes) {
  const double day = read_time("2024-01-31T06:00").value().days[0];
  EXPECT_EQ(format_time(add_months(day, 1)), "2024-02-29T06:00");
  EXPECT_EQ(format_time(add_months(day, -14)), "2022-11-30T06:00");
}

}  // namespace
}  // namespace kriga
