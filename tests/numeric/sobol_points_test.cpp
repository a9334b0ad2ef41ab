#include "numeric/sobol_points.hpp"

#include <gtest/gtest.h>

#include <set>

namespace kriga {
namespace {

/// How many cells of a grid on two columns hold a point.
std::size_t filled_cells(const Matrix& points, Index a, Index b, int across, int up) {
  std::set<std::pair<int, int>> cells;
  for (const auto& point : points.rowwise())
    cells.emplace(static_cast<int>(point[a] * across), static_cast<int>(point[b] * up));
  return cells.size();
}

TEST(SobolPoints, FillEveryStratum) {
  Random random(0);
  const Matrix points = sobol_points(1024, 40, random);
  EXPECT_GT(points.minCoeff(), 0);
  EXPECT_LT(points.maxCoeff(), 1);
  for (Index j = 0; j < 40; ++j) EXPECT_EQ(filled_cells(points, j, j, 1024, 1), 1024);
  for (int across = 1; across <= 1024; across *= 2)
    EXPECT_EQ(filled_cells(points, 0, 1, across, 1024 / across), 1024);
  // The polynomials of these have degree 3, which costs a net two digits each.
  EXPECT_EQ(filled_cells(points, 3, 4, 8, 8), 64);
}

TEST(SobolPoints, IntegrateFarBetterThanRandomOnes) {
  constexpr Index count = 4096;
  double squared_error = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Eigen::ArrayXXd x = sobol_points(count, 6, random);
    squared_error += std::pow((x + 0.5).rowwise().prod().mean() - 1, 2) / 10;
  }
  EXPECT_LT(squared_error, (std::pow(1 + 1.0 / 12, 6) - 1) / count / 50);
}

}  // namespace
}  // namespace kriga
