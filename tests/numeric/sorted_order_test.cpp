#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

TEST(SortedOrder, OfManyValuesIsThatOfAStableSort) {
  Vector values = Random(0).normals(9000, 1);
  values.head(3000) = values.head(3000).array().round();  // Ties, and both zeros.
  values.tail(3000) = 1 + 1e-13 * values.tail(3000).array();
  values[4000] = -HUGE_VAL;
  values[4001] = 1e-300;
  std::vector<Index> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](Index i) { return values[i]; });
  EXPECT_EQ(sorted_order(values), expected);
}

}  // namespace
}  // namespace kriga
