#include "kriga/invert.hpp"

#include <gtest/gtest.h>

#include "kriga/gp.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

TEST(Invert, LocatesAPointFromTwoPlanes) {
  Random random(0);
  const Matrix x = random.normals(32, 2);
  Matrix y = x + 0.1 * random.normals(32, 2);
  y(3, 1) = std::numeric_limits<double>::quiet_NaN();
  const Posterior model = GP{.kernel = "linear", .noise = 0.1}.condition(x, y);
  const Inversion found = model.invert(Matrix{{0.3, -0.4}}, {.densities = 1});
  EXPECT_EQ(found.errors.sites, 32);
  EXPECT_NEAR(found.median(0, 0), 0.3, 0.06);
  EXPECT_NEAR(found.mean(0, 1), -0.4, 0.06);
  EXPECT_NEAR(found.sd(0, 0), 0.1, 0.03);
  EXPECT_GT(found.density.maxCoeff(), found.threshold[0]);
}

TEST(Invert, FindsBothSidesOfACurve) {
  const Curve tent{Vector{{0, 1, 2}}, Vector{{0, 1, 0}}, Vector::Constant(3, 0.01)};
  const std::vector<Interval> parts = tent.invert(Vector{{0.5}}).intervals.front();
  ASSERT_EQ(parts.size(), 2);
  EXPECT_NEAR(parts[0].lower, 0.5 - 0.0196, 1e-3);
  EXPECT_NEAR(parts[1].probability, 0.475, 0.01);
}

}  // namespace
}  // namespace kriga
