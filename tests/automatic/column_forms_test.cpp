#include "automatic/column_forms.hpp"

#include <gtest/gtest.h>

#include "numeric/random.hpp"

namespace kriga {
namespace {

TEST(ColumnForms, AWarpMakesAGeometricSeriesEvenInAnyUnit) {
  const Vector doses{{0, 0.01, 0.1, 1, 10, 100}};
  const Warp warp = evening_warp(doses);
  const Vector steps = warp.apply(doses).tail(5) - warp.apply(doses).head(5);
  EXPECT_LT(steps.maxCoeff() / steps.minCoeff(), 2);
  EXPECT_NEAR(evening_warp(-1e6 * doses).scale / warp.scale, 1e6, 1e-3);
}

TEST(ColumnForms, NoWarpOfEvenValuesOfBothSignsOrOfAFlag) {
  EXPECT_FALSE(evening_warp(Vector::LinSpaced(20, 0, 1)));
  EXPECT_FALSE(evening_warp(Vector{{-1, 0.01, 0.1, 1, 10, 100}}));
  EXPECT_FALSE(evening_warp(Vector{{0, 0, 0, 0, 0, 1}}));
}

TEST(ColumnForms, CodesAreWholeAndRepeatedAndSomeAreConsecutive) {
  const Vector subjects = Vector::LinSpaced(6, 101, 106).replicate(2, 1);
  EXPECT_TRUE(may_be_codes(subjects));
  EXPECT_FALSE(may_be_codes(subjects.head(6)));
  EXPECT_FALSE(may_be_codes(subjects / 2));
  EXPECT_FALSE(may_be_codes(subjects * 10));
}

TEST(ColumnForms, CodesStandApartUnlessTheirEffectIsSmoothOrNone) {
  const Vector codes = Vector::LinSpaced(500, 1, 500).replicate(3, 1);
  const Vector noise = Random(0).normals(1500, 1);
  EXPECT_TRUE(codes_stand_apart(codes, noise + Random(1).normals(500, 1).replicate(3, 1)));
  EXPECT_FALSE(codes_stand_apart(codes, noise + codes / 100));
  EXPECT_FALSE(codes_stand_apart(codes, noise));
}

TEST(ColumnForms, NeighboursShareTheMissesOfAWaveAndNotOfNoise) {
  const Vector x = Vector::LinSpaced(400, 0, 1);
  const Detail wave = detail_along(x, (60 * x).array().sin());
  EXPECT_GT(wave.sds, 10);
  EXPECT_NEAR(wave.length, 1.0 / 60, 0.01);
  EXPECT_LT(detail_along(x, Random(0).normals(400, 1)).sds, 3);
}

}  // namespace
}  // namespace kriga
