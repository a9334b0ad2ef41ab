#include "numeric/blas_turn.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <thread>

#include "numeric/blas.hpp"

namespace kriga {
namespace {

TEST(BlasTurn, ManyThreadsHaveOneAtATimeButNotAll) {
  if (!blas_description().starts_with("OpenBLAS")) GTEST_SKIP() << "only OpenBLAS has a pool";
  constexpr int count = 300;
  std::latch ready(count);
  std::atomic<int> inside = 0;
  std::vector<int> seen(count);
  {
    std::vector<std::jthread> threads;
    for (int& crowd : seen) {
      threads.emplace_back([&] {
        ready.arrive_and_wait();
        const BlasTurn turn;
        ++inside;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        crowd = inside--;
      });
    }
  }
  EXPECT_LT(std::ranges::max(seen), 256);  // The pool of Debian's build; the bundled one has 128.
  EXPECT_GT(std::ranges::max(seen), 1);
}

}  // namespace
}  // namespace kriga
