#include "numeric/blas_turn.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "kriga/error.hpp"
#include "numeric/blas_symbols.hpp"
#include "numeric/memory.hpp"
#include "platform/platform.hpp"

namespace kriga {

#ifdef KRIGA_OPENBLAS

namespace {

constexpr double buffer_bytes = KRIGA_OPENBLAS_BUFFER_MIB << 20;

/// The pool has two buffers for each thread that OpenBLAS was built for, or 50 if it was built for
/// none. The threads that it starts on being loaded keep one each.
const int most_callers = [] {
  const char* setting = std::strstr(BLAS(openblas_get_config)(), "MAX_THREADS=");
  const int buffers = setting == nullptr ? 50 : 2 * std::atoi(std::strchr(setting, '=') + 1);
  return buffers - BLAS(openblas_get_num_threads)();
}();

std::atomic<int> callers = 0;
std::atomic<bool> has_first_buffer = false;

/// Asking the system takes as long as a small call, so "no limit" is believed for a moment.
double room_left() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point unlimited_until;
  const Clock::time_point now = Clock::now();
  if (now < unlimited_until) return unlimited;
  const double left = address_space_left();
  if (left == unlimited) unlimited_until = now + std::chrono::microseconds(200);
  return left;
}

bool may_join(int others) {
  if (others == 0) return true;
  // Other threads go on allocating between this look and the mapping of a buffer.
  constexpr double margin = 256 << 20;
  return others < most_callers && room_left() >= others * buffer_bytes + margin;
}

void leave(int count) {
  callers -= count;
  callers.notify_all();
}

/// A lone call is safe ever after, since buffers are never given back.
void map_first_buffer() {
  if (const double left = address_space_left(); left < buffer_bytes) {
    throw LimitError(fmt::format(
        "linear algebra needs {:.0f} MB of memory to work in, and the limit on this process "
        "(ulimit -v or -d) leaves {:.0f} MB",
        buffer_bytes / 1e6, left / 1e6));
  }
  std::array identity{1.0, 0.0, 0.0, 1.0};
  int failure = 0;
  BLAS(dpotrf_)('L', 2, identity.data(), 2, failure, 1);
  has_first_buffer = true;
}

/// A fork counts as a crowd that no call may join, and waits for those in progress: its child would
/// find the pool locked by a thread that is gone.
constexpr int crowd = 1 << 20;

void empty_for_fork() {
  for (int seen = callers += crowd; seen % crowd != 0; seen = callers) callers.wait(seen);
}

[[maybe_unused]] const int calls_end_at_fork = pthread_atfork(
    empty_for_fork, [] { leave(crowd); }, [] { callers = 0; });

}  // namespace

BlasTurn::BlasTurn() {
  for (int others = callers;; others = callers) {
    if (others > 0 && !has_first_buffer) {
      std::this_thread::yield();  // Its coming changes no count, and so would wake no waiter.
    } else if (!may_join(others)) {
      callers.wait(others);
    } else if (callers.compare_exchange_weak(others, others + 1)) {
      break;
    }
  }
  // Threads are kriga's to schedule, and tools such as threadpoolctl may reset the count at any
  // time.
  if (BLAS(openblas_get_num_threads)() != 1) BLAS(openblas_set_num_threads)(1);
  try {
    if (!has_first_buffer) map_first_buffer();
  } catch (...) {
    leave(1);
    throw;
  }
}

BlasTurn::~BlasTurn() { leave(1); }

#else

BlasTurn::BlasTurn() = default;
BlasTurn::~BlasTurn() = default;

#endif

}  // namespace kriga
