#include "card/triangle.hpp"

#include "card/stand_in.hpp"
#include "comparison.hpp"
#include "numeric/random.hpp"

namespace kriga::card {
namespace {

class Halving : public testing::TestWithParam<Index> {
 protected:
  Halving() {
    triangle.for_each_block([&](Size row, Size column, Block block) {
      upload(card, a.block(row, column, block.rows, block.columns), block);
    });
  }

  Matrix lower() {
    Matrix whole = Matrix::Zero(n, n);
    triangle.for_each_block([&](Size row, Size column, Block block) {
      download(card, block, whole.block(row, column, block.rows, block.columns));
    });
    return whole.triangularView<Eigen::Lower>();
  }

  Index n = GetParam();
  Matrix root = Random(n).normals(n, 20);
  Matrix a = outer_product(root, root) + Matrix::Identity(n, n);
  StandIn card;
  Array storage{card, Triangle::entries(card, n), 1};
  Triangle triangle{card, storage.data, n};
};
INSTANTIATE_TEST_SUITE_P(Ragged, Halving, testing::Values(1, 8, 9, 24, 25, 101, 263));

TEST_P(Halving, FactorisesAndSolves) {
  ASSERT_TRUE(triangle.factorize());
  EXPECT_TRUE(close(outer_product(lower(), lower()), a, 1e-14));
  for (const Index first : {Index{0}, n / 3, n - 1}) {
    Matrix b = Random(1).normals(n, 3);
    b.topRows(first).setZero();
    const Array x(card, b);
    triangle.solve(x, first);
    triangle.solve_transposed(x);
    EXPECT_TRUE(close(product(a, download(card, x)), b, 1e-12));
  }
}

TEST_P(Halving, Inverts) {
  ASSERT_TRUE(triangle.factorize());
  triangle.invert();
  const Array applied = Array::zeros(card, n, n);
  triangle.multiply_add(Array(card, a), applied);
  EXPECT_TRUE(close(download(card, applied), Matrix::Identity(n, n), 1e-12));
}

TEST_P(Halving, AMatrixThatIsNotDefiniteIsAStatus) {
  triangle.for_each_block([&](Size row, Size column, Block block) {
    if (row == column && row + block.rows == n) block(block.rows - 1, block.rows - 1) = -1;
  });
  EXPECT_FALSE(triangle.factorize());
}

TEST(Triangle, TakesLittleOverHalfOfASquare) {
  EXPECT_LT(static_cast<double>(Triangle::entries(StandIn(6144), 100'000)), 0.54 * 1e10);
}

TEST(Array, IsRefusedWhereThereIsNoRoomAndGivesItsRoomBack) {
  StandIn card(24, 8000);
  {
    const Array held(card, 16, 40);
    EXPECT_THROW(Array(card, 16, 40), LimitError);
  }
  EXPECT_EQ(card.room(), 8000);
}

}  // namespace
}  // namespace kriga::card
