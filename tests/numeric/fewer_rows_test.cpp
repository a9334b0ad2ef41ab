#include "numeric/fewer_rows.hpp"

#include "comparison.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

Matrix factor_of(Matrix a) {
  EXPECT_TRUE(potrf(a));
  return a.triangularView<Eigen::Lower>();
}

TEST(FewerRows, EqualsAFreshFactor) {
  constexpr Index n = 40;
  const Matrix root = Random(0).normals(n, 10);
  const Matrix a = outer_product(root, root) + 0.01 * Matrix::Identity(n, n);
  const Matrix lower = factor_of(a);
  for (const std::vector<Index>& gone :
       {std::vector<Index>{}, {0}, {39}, {17}, {0, 1, 2}, {0, 5, 6, 20, 38, 39}}) {
    std::vector<Index> kept;
    for (Index i = 0; i < n; ++i) {
      if (std::ranges::count(gone, i) == 0) kept.push_back(i);
    }
    Matrix fewer = Matrix::Zero(std::ssize(kept), std::ssize(kept));
    drop_from_factor(
        n, gone,
        [&](Index row, Index column, View entries) {
          entries = lower.block(row, column, entries.rows(), 1);
        },
        [&](Index column, const ConstView& entries) { fewer.col(column) = entries; });
    EXPECT_TRUE(close(fewer, factor_of(take_rows(take_rows(a, kept).transpose(), kept)), 1e-12));
  }
}

}  // namespace
}  // namespace kriga
