#include "data/missing_code.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace kriga {
namespace {

using Values = std::vector<double>;

std::optional<double> code_in(Values values, const Values& more = {}, const Values& real = {}) {
  values.insert(values.end(), more.begin(), more.end());
  return find_missing_code(values, {}, real);
}

Values steps(double from, double to) {
  Values values;
  for (int k = 0; k <= 40; ++k) values.push_back(std::lerp(from, to, k / 40.0));
  return values;
}

TEST(MissingCode, IsFoundFarFromTheRest) {
  for (const double code :
       {-999.0, -9999.0, -99.9, double{-99.9F}, 9999.0, 999.9, 99.0, -999.25, -8888.0, -7999.0,
        -6999.0, -32768.0, 99999999.0, 9.96921e36, 1e20, -3.4028235e38}) {
    EXPECT_EQ(code_in(steps(-20, 35), {code, NAN, INFINITY}), code);
  }
  EXPECT_EQ(code_in(steps(0, 360), {999}), 999);
  EXPECT_EQ(code_in(steps(0, 1e6), {-999}), -999);
  EXPECT_EQ(code_in({0, 1, 0, 1, 99}), 99);
}

TEST(MissingCode, NeitherHidesAnother) {
  EXPECT_EQ(code_in(steps(-1, 1), {-999, -9999, 9999}), -999);
  EXPECT_EQ(code_in(steps(-1, 1), {-999, -9999}, {-999}), -9999);
  EXPECT_EQ(code_in(steps(-1, 1), {-999, -9999}, {-9999}), -999);
  EXPECT_EQ(code_in(steps(-1, 1), {-999, -9999}, {-9999, -999}), std::nullopt);
}

TEST(MissingCode, AFewStraysDoNotHideOne) {
  for (const double stray : {-998.0, -500.0, -1200.0}) {
    EXPECT_EQ(code_in(steps(-1, 1), {-999, stray}), -999);
  }
  EXPECT_EQ(code_in(steps(-1, 1), steps(-999, -900)), std::nullopt);
}

TEST(MissingCode, BesideOneLevelItMustBeRare) {
  for (const double level : {0.0, 20.0, 100.0}) {
    EXPECT_EQ(code_in(Values(20, level), {999}), 999);
    EXPECT_EQ(code_in(Values(20, level), Values(5, 999)), std::nullopt);
  }
}

TEST(MissingCode, NewValuesAreJudgedBesideTheKnown) {
  EXPECT_EQ(find_missing_code(Values{9999}, steps(5, 11), {}), 9999);
  EXPECT_EQ(find_missing_code(Values{9999}, Values{5, 6, 7, 9999}, {}), std::nullopt);
  EXPECT_EQ(find_missing_code(Values{1, 2, 999}, steps(0, 2000), {}), std::nullopt);
}

TEST(MissingCode, OrdinaryColumnsHaveNone) {
  for (const Values& values : std::vector<Values>{{},
                                                  {9999, 9999},
                                                  {0, 0, 0, 1000},
                                                  {1, 10, 100, 1000},
                                                  {0, 9, 99, 999},
                                                  {10, 50, 99},
                                                  {-99, 0, 99},
                                                  {990, 991, 992, 999},
                                                  {0.1, 0.2, 0.999},
                                                  {1e17, 1e19, 1e21, 1e23},
                                                  {1, 2, 3, 1234},
                                                  steps(-99, -40),
                                                  steps(-999, 999)}) {
    EXPECT_EQ(code_in(values), std::nullopt) << testing::PrintToString(values);
  }
}

TEST(MissingCode, ALongTailSeldomPassesForOne) {
  std::mt19937_64 random(1);
  std::lognormal_distribution skewed(2.0, 1.5);
  int alarms = 0;
  for (int trial = 0; trial < 10'000; ++trial) {
    Values values(50);
    for (double& value : values) value = std::round(skewed(random));
    alarms += code_in(values) ? 1 : 0;
  }
  EXPECT_LE(alarms, 3);
}

}  // namespace
}  // namespace kriga
