// One scheduler for all parallel work. Callers fix how work is cut and in what order its results
// are added, so that the bits never depend on the thread count.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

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

/// Does nothing on any thread but the caller's.
void report_progress(std::string_view stage, std::optional<double> fraction = {});

/// Runs `work` without taking on unrelated tasks while it waits: needed when holding a lock.
void run_isolated(const std::function<void()>& work);

/// A value that is computed on first use, by one thread.
template <typename Value>
class Lazy {
 public:
  const Value& get(const auto& compute) const {
    const std::lock_guard lock(mutex_);
    if (!value_) run_isolated([&] { value_.emplace(compute()); });
    return *value_;  // NOLINT(bugprone-unchecked-optional-access)
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace kriga
