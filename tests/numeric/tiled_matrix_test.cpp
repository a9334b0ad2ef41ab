#include "numeric/tiled_matrix.hpp"

#include "comparison.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

Matrix random_covariance(Index n) {
  const Matrix root = Random(n).normals(n, 20);
  return outer_product(root, root) + Matrix::Identity(n, n);
}

TileFill copying(const Matrix& source) {
  return [&source](Index row, Index column, View block) {
    block = source.block(row, column, block.rows(), block.cols());
  };
}

Matrix lower_of(const TiledMatrix<double>& tiles) {
  Matrix lower(tiles.size(), tiles.size());
  tiles.read(0, 0, lower);
  return lower;
}

class Tiles : public testing::TestWithParam<Index> {};
INSTANTIATE_TEST_SUITE_P(Ragged, Tiles, testing::Values(1, 7, 33, 128, 129, 301));

TEST_P(Tiles, FactorSolvesAndInverts) {
  const Index n = GetParam();
  const Matrix a = random_covariance(n);
  TiledMatrix<double> tiles(n);
  ASSERT_TRUE(tiles.factorize(copying(a)));
  const Matrix lower = lower_of(tiles);
  EXPECT_TRUE(close(outer_product(lower, lower), a, 1e-14));

  for (const Index columns : {1, 5}) {
    const Matrix b = Random(1).normals(n, columns);
    Matrix x = b;
    tiles.solve(x);
    tiles.solve_transposed(x);
    EXPECT_TRUE(close(product(a, x), b, 1e-12));
  }

  tiles.invert();
  Matrix inverse = lower_of(tiles);
  symmetrize(inverse);
  EXPECT_TRUE(close(product(inverse, a), Matrix::Identity(n, n), 1e-12));
  Matrix applied = Matrix::Zero(n, n);
  tiles.multiply_add(a, applied);
  EXPECT_TRUE(close(applied, Matrix::Identity(n, n), 1e-12));
}

TEST_P(Tiles, LosingRowsEqualsAFreshFactor) {
  const Index n = GetParam();
  const Matrix a = random_covariance(n + 1);
  TiledMatrix<double> tiles(n + 1);
  ASSERT_TRUE(tiles.factorize(copying(a)));
  const Matrix lower = lower_of(tiles.without({0}));
  EXPECT_TRUE(close(outer_product(lower, lower), a.bottomRightCorner(n, n), 1e-14));
}

TEST_P(Tiles, ExtensionEqualsAFreshFactorAndLeavesTheOriginal) {
  const Index n = GetParam();
  for (const Index added : {1, 150}) {
    const Matrix a = random_covariance(n + added);
    TiledMatrix<double> original(n);
    ASSERT_TRUE(original.factorize(copying(a)));
    const Matrix before = lower_of(original);
    TiledMatrix<double> grown = original;
    ASSERT_TRUE(grown.extend(n + added, copying(a)));
    const Matrix lower = lower_of(grown);
    EXPECT_TRUE(close(outer_product(lower, lower), a, 1e-14));
    EXPECT_TRUE(close(lower_of(original), before, 0));

    const Matrix b = Random(1).normals(n + added, 2);
    Matrix known = b.topRows(n);
    original.solve(known);
    Matrix whole = b;
    grown.continue_solve(known, whole);
    EXPECT_TRUE(close(product(lower, whole), b, 1e-13));
  }
}

TEST(TiledMatrix, ASingularMatrixIsAStatus) {
  const Matrix ones = Matrix::Ones(200, 200);
  EXPECT_FALSE(TiledMatrix<double>(200).factorize(copying(ones)));
}

}  // namespace
}  // namespace kriga
