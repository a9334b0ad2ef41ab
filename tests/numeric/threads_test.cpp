#include "numeric/threads.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <limits>
#include <thread>

#include "kriga/error.hpp"
#include "numeric/blas.hpp"

namespace kriga {
namespace {

/// False too if the child hangs.
bool holds_in_a_child(const std::function<bool()>& claim) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(claim() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Threads, FlushSubnormalsWhileTheyWorkAndNoLonger) {
  const auto underflows_gradually = [] {
    const volatile double least = std::numeric_limits<double>::min();
    return least / 2 > 0;
  };
  parallel_for(64, [&](Index) { EXPECT_FALSE(underflows_gradually()); });
  EXPECT_TRUE(underflows_gradually());
}

TEST(Lazy, IsComputedOnceAndAgainOnlyAfterAFailure) {
  const Lazy<int> lazy;
  EXPECT_THROW(lazy.get([]() -> int { throw Interrupted(); }), Interrupted);
  std::atomic<int> runs = 0;
  parallel_for(64, [&](Index) {
    const auto compute = [&] {
      parallel_for(64, [](Index) { std::this_thread::yield(); });
      return ++runs;
    };
    EXPECT_EQ(lazy.get(compute), 1);
  });
}

TEST(Lazy, AForksChildTakesOverFromAThreadThatItLacks) {
  const Lazy<int> lazy;
  std::latch started(1);
  std::latch forked(1);
  const std::jthread other([&] {
    lazy.get([&] {
      started.count_down();
      forked.wait();
      return 1;
    });
  });
  started.wait();
  EXPECT_TRUE(holds_in_a_child([&] { return lazy.get([] { return 2; }) == 2; }));
  forked.count_down();
  EXPECT_EQ(lazy.get([] { return 3; }), 1);
}

TEST(Fork, TheChildWorksWhateverAnotherThreadWasDoing) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a fork can leave a sanitizer's own allocator locked";
#elif defined(KRIGA_EMULATED)
  GTEST_SKIP() << "qemu itself fails when a child of several threads starts one";
#endif
  const auto multiply = [] {
    const Matrix ones = Matrix::Ones(8, 8);
    std::atomic<int> right = 0;
    parallel_for(16, [&](Index) { right += product(ones, ones).sum() == 512 ? 1 : 0; });
    return right == 16;
  };
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) multiply();
  });
  for (int round = 0; round < 100; ++round) ASSERT_TRUE(holds_in_a_child(multiply));
}

}  // namespace
}  // namespace kriga
