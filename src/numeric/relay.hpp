#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "numeric/threads.hpp"

namespace kriga {

/// Takes a stream of items through three steps: `fetch` one at a time, `work` in parallel, and
/// `finish` one at a time and in order. `fetch` returns false with the last item.
///
/// An item stays with one thread, and so in its cache. A thread that must wait sleeps, since one
/// that spun would lose its turn on a busy machine.
template <typename Item>
void relay(const auto& fetch, const auto& work, const auto& finish) {
  constexpr Index lanes = 4;  // The two serial steps leave nothing for more to do.
  std::mutex fetching;
  int fetched = 0;
  std::atomic<int> finished = 0;
  std::atomic<bool> more = true;
  std::exception_ptr first_failure;
  parallel_for(lanes, [&](Index) {
    for (Item item;;) {
      std::unique_lock lock(fetching);
      if (!more) return;
      const int turn = fetched++;
      std::exception_ptr failure;
      try {
        if (!fetch(item)) more = false;
        lock.unlock();
        check_interrupt();
        work(item);
      } catch (...) {
        more = false;
        failure = std::current_exception();
      }
      for (int now = finished; now != turn; now = finished) finished.wait(now);
      try {
        if (failure) std::rethrow_exception(failure);
        if (!first_failure) finish(item);
      } catch (...) {
        more = false;
        if (!first_failure) first_failure = std::current_exception();
      }
      ++finished;
      finished.notify_all();
    }
  });
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace kriga
