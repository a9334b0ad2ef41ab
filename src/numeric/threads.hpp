// One scheduler for all parallel work. Callers fix how work is cut and in what order its results
// are added, so that the bits never depend on the thread count.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "kriga/execution.hpp"
#include "kriga/matrix.hpp"

namespace kriga {

/// Runs `work` with the calling thread's `Execution`, on one team of threads for all the parallel
/// loops inside it, and with subnormal numbers flushed to zero. Regions nest.
void parallel_region(const std::function<void()>& work);

/// body(0) … body(count − 1), in any order. Loops nest.
void parallel_for(Index count, const std::function<void(Index)>& body);

/// body(first, count) over consecutive blocks of [0, total).
void parallel_blocks(Index total, Index block, const std::function<void(Index, Index)>& body);

/// Runs `root`, the tasks that it spawns, and theirs, and waits for them all.
using Spawn = std::function<void(Index task)>;
void parallel_tasks(const std::function<void(const Spawn&)>& root,
                    const std::function<void(Index task, const Spawn&)>& body);

/// Throws `Interrupted` if the caller asked to stop. Parallel loops call it before each item.
void check_interrupt();

/// The caller's, on any thread of its team.
Device device_wanted();

/// Does nothing on any thread but the caller's.
void report_progress(std::string_view stage, std::optional<double> fraction = {});

/// Runs work to its end once, while other threads that need it wait. It differs from `call_once`
/// in the child of a fork, which takes over work that a thread of its parent had under way.
class Once {
 public:
  bool done() const { return worker_ == finished; }
  /// If `work` throws, the next caller tries again.
  void run(const std::function<void()>& work);

 private:
  static constexpr int nobody = 0;
  static constexpr int finished = -1;
  std::atomic<int> worker_ = nobody;  ///< Or the ID of the process in which the work runs.
};

/// A value that is computed on first use, by one thread.
template <typename Value>
class Lazy {
 public:
  const Value& get(const auto& compute) const {
    if (!once_.done()) once_.run([&] { value_ = std::make_unique<const Value>(compute()); });
    return *value_;
  }
  bool ready() const { return once_.done(); }

 private:
  mutable Once once_;
  mutable std::unique_ptr<const Value> value_;  ///< A pointer, so that no fork sees half a value.
};

}  // namespace kriga
