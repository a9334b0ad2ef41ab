#include "automatic/integration.hpp"

#include <gtest/gtest.h>

namespace kriga {
namespace {

TEST(Integration, ResamplingGivesEachWeightItsShareOfThePicks) {
  EXPECT_EQ(resampled_counts(Vector{{0, 4, 0.1, 1.9, 2}}, 4), (std::vector<Index>{0, 2, 0, 1, 1}));
}

}  // namespace
}  // namespace kriga
