#include "assess/sample_variogram.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "data/sites.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

void expect_lags(const std::vector<Lag>& found, const std::vector<Lag>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    EXPECT_EQ(found[k].pairs, expected[k].pairs);
    EXPECT_NEAR(found[k].distance, expected[k].distance, 1e-8);
    EXPECT_NEAR(found[k].semivariance, expected[k].semivariance, 1e-10);
  }
}

SpatialValues scattered_rows(Index count) {
  Random random(1);
  SpatialValues rows{Matrix::Zero(count, 3), false, Vector(count)};
  for (Index i = 0; i < count; ++i) rows.points.row(i) << random.uniform(), random.uniform(), 0;
  return rows;
}

// gstat 2.1.0: variogram(z ~ 1, ~x + y, d, cutoff = 400, width = 100, alpha = c(160, 25, 70, 115))
TEST(SampleVariogram, AgreesWithGstat) {
  SpatialValues rows{Matrix(120, 3), false, Vector(120)};
  for (Index k = 1; k <= 120; ++k) {
    const auto x = static_cast<double>(k * k * 37 % 1009);
    const auto y = static_cast<double>(k * k * k * 11 % 701);
    rows.points.row(k - 1) << x, y, 0;
    rows.values[k - 1] = std::sin(x / 150 + y / 400) + std::cos(static_cast<double>(k) * 1.7) / 3;
  }
  const SampleVariogram found =
      sample_variogram(rows, {.cutoff = 400, .classes = 4, .azimuth = 160});
  EXPECT_FALSE(found.is_sampled);
  expect_lags(found.all, {{66.5906792351, 0.079093915006, 274},
                          {155.58584632, 0.188550483856, 702},
                          {252.751269662, 0.429131178167, 951},
                          {349.979980331, 0.625018437084, 1093}});
  expect_lags(found.by_direction[0], {{66.1836258387, 0.0785444659814, 74},
                                      {150.352361082, 0.0716393838007, 162},
                                      {252.405147429, 0.122293401179, 190},
                                      {351.159143683, 0.125355547929, 239}});
  expect_lags(found.by_direction[1], {{68.3378921677, 0.0782260266182, 78},
                                      {159.055002395, 0.175815593324, 163},
                                      {254.11769093, 0.412975519461, 255},
                                      {348.82931341, 0.615559736003, 278}});
}

// For z = x, γ(h) = h²/4 over all directions.
TEST(SampleVariogram, ManyRowsGiveAFairSampleOfBoundedSize) {
  SpatialValues rows = scattered_rows(100'000);
  rows.values = rows.points.col(0);
  const SampleVariogram found = sample_variogram(rows, {.cutoff = 0.2, .most_pairs = 1e6});
  EXPECT_TRUE(found.is_sampled);
  Index pairs = 0;
  for (const Lag& lag : found.all) {
    pairs += lag.pairs;
    if (lag.distance > 0.05) {
      EXPECT_NEAR(4 * lag.semivariance / std::pow(lag.distance, 2), 1, 0.04);
    }
  }
  // Of the pairs within 0.2 along one axis, πr² − 8r³/3 + r⁴/2 over 2r − r² are that near.
  EXPECT_NEAR(static_cast<double>(pairs), 1e6 * 0.10513 / 0.36, 3000);
}

TEST(SampleVariogram, LayersDoNotPairAndKnownErrorsAreTakenOut) {
  SpatialValues rows = scattered_rows(3000);
  rows.own_variance.resize(3000);
  Random random(2);
  for (Index i = 0; i < 3000; ++i) {
    rows.layers.push_back(i % 3);
    rows.own_variance[i] = i % 2 == 0 ? 0.1 : 100;
    rows.values[i] =
        50.0 * static_cast<double>(i % 3) + std::sqrt(1 + rows.own_variance[i]) * random.normal();
  }
  for (const Lag& lag : sample_variogram(rows, {.cutoff = 0.3, .classes = 3}).all)
    EXPECT_NEAR(lag.semivariance, 1, 0.12);
}

TEST(SampleVariogram, OnTheSphereDirectionsAreThoseOfTheCompass) {
  // At 60°N, two degrees east and one north is north-east.
  const Matrix x{{179, 59.5}, {-179, 60.5}, {179, 59.5}};
  const SpatialValues rows{ground_points(x, {.east = 0, .north = 1, .on_sphere = true}), true,
                           Vector{{0, 2, 1}}};
  const SampleVariogram found = sample_variogram(rows, {.cutoff = 200, .directions = 36});
  ASSERT_EQ(found.by_direction[9].size(), 1);
  EXPECT_NEAR(found.by_direction[9][0].distance, 157.2, 0.2);
  EXPECT_EQ(found.by_direction[9][0].semivariance, 1.25);
  expect_lags({found.all.front()}, {{0, 0.5, 1}});
}

}  // namespace
}  // namespace kriga
