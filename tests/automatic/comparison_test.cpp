#include "assess/comparison.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "numeric/random.hpp"

namespace kriga {
namespace {

Vector squared_errors(Index rows, std::uint64_t seed) {
  return Random(seed).normals(rows, 1).cwiseAbs2();
}

TEST(Comparison, ASteadyGainIsClearOnFewRowsUnlessItIsTiny) {
  const Vector errors = squared_errors(10, 0);
  EXPECT_TRUE(clearly_less({0.9 * errors}, {errors}));
  EXPECT_FALSE(clearly_less({errors}, {0.9 * errors}));
  EXPECT_FALSE(clearly_less({0.98 * errors}, {errors}));
}

TEST(Comparison, ChanceIsSeldomClear) {
  int clear = 0;
  for (std::uint64_t seed = 0; seed < 400; seed += 2) {
    clear += clearly_less({squared_errors(100, seed)}, {squared_errors(100, seed + 1)}) ? 1 : 0;
  }
  EXPECT_LE(clear, 12);  // Two standard errors leave 2.3% of 200.
}

TEST(Comparison, OneRowDoesNotDecide) {
  Vector errors = Vector::Ones(100);
  errors[0] = 50;
  EXPECT_FALSE(clearly_less({Vector::Ones(100)}, {errors}));
}

TEST(Comparison, WaysCountAlikeAndOnlyInPairs) {
  const Vector near = squared_errors(40, 0);
  const Vector far = 1000 * squared_errors(20, 1);
  EXPECT_TRUE(clearly_less({0.5 * near, 1.2 * far}, {near, far}));
  EXPECT_FALSE(clearly_less({0.9 * near, 1.2 * far}, {near, far}));
  EXPECT_TRUE(clearly_less({0.9 * near, far}, {near}));
  EXPECT_FALSE(clearly_less({0.1 * far}, {far.head(10)}));
}

TEST(Comparison, NoLossIsLeastAndOneThatOverflowedIsMost) {
  const Vector ones = Vector::Ones(5);
  const Vector overflowed = ones * std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(clearly_less({0 * ones}, {ones}));
  EXPECT_FALSE(clearly_less({0 * ones}, {0 * ones}));
  EXPECT_TRUE(clearly_less({ones}, {overflowed}));
  EXPECT_FALSE(clearly_less({overflowed}, {ones}));
}

TEST(Comparison, TheLikelierWinsUnlessHeldOutRowsClearlySayOtherwise) {
  const Vector errors = squared_errors(50, 0);
  const Standing holder{0, {errors}};
  EXPECT_TRUE(wins({1, {1.02 * errors}}, holder));
  EXPECT_FALSE(wins({-1, {0.98 * errors}}, holder));
  EXPECT_FALSE(wins({100, {1.2 * errors}}, holder));
  EXPECT_TRUE(wins({-100, {0.8 * errors}}, holder));
  EXPECT_FALSE(wins(holder, holder));
}

}  // namespace
}  // namespace kriga
