#include "numeric/threads.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "kriga/error.hpp"
#include "numeric/memory.hpp"
#include "numeric/subnormals.hpp"
#include "platform/platform.hpp"

namespace kriga {
namespace {

struct Region {
  int threads = 1;
  Device device = Device::automatic;
  std::atomic<bool> stopped = false;
};

thread_local const Execution* current_execution = nullptr;
thread_local Region* current_region = nullptr;

/// Puts this thread in a region.
class Membership {
 public:
  explicit Membership(Region* region) : outer_(std::exchange(current_region, region)) {}
  ~Membership() { current_region = outer_; }
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;

 private:
  Region* outer_;
  SubnormalsOff subnormals_off_;
};

std::atomic<bool> workers_exist = false;
/// In the child of a fork that came while workers existed. The scheduler there counts on threads
/// that are gone, and any of its locks may be held by one of them.
bool scheduler_is_lost = false;

/// This fails while another thread that has used the workers lives.
void join_workers() {
  if (scheduler_is_lost || !workers_exist.exchange(false)) return;
  tbb::task_scheduler_handle handle{tbb::attach{}};
  if (!tbb::finalize(handle, std::nothrow)) workers_exist = true;
}

[[maybe_unused]] const int workers_join_at_fork =
    pthread_atfork(join_workers, nullptr, [] { scheduler_is_lost = workers_exist; });

int threads_wanted() {
  if (current_execution != nullptr && current_execution->threads > 0) {
    return current_execution->threads;
  }
  const char* limit = std::getenv("OMP_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe)
  const long asked = limit == nullptr ? 0 : std::strtol(limit, nullptr, 10);
  const auto allowed = static_cast<int>(
      std::min<double>(tbb::info::default_concurrency(), std::ceil(own_quota().cores)));
  return asked > 0 && asked < allowed ? static_cast<int>(asked) : allowed;
}

int thread_count() {
  const int wanted = scheduler_is_lost ? 1 : threads_wanted();
  if (wanted == 1) return 1;
  // The scheduler ends the process if a worker cannot start. Each maps a stack, a heap and a BLAS
  // buffer, and most of the room should stay for the job.
  constexpr double room_for_a_worker = 256 << 20;
  return static_cast<int>(std::min<double>(wanted, 1 + address_space_left() / room_for_a_worker));
}

/// A thread that waits inside `work` must not take on an unrelated task that waits for `work`.
void run_isolated(const std::function<void()>& work) {
  if (current_region == nullptr || current_region->threads == 1) return work();
  tbb::this_task_arena::isolate(work);
}

/// A failure must not cancel the loops nested in its siblings, which would then return early and
/// carry on with unfinished results.
constexpr auto uncancelled = tbb::task_group_context::isolated;

}  // namespace

ExecutionScope::ExecutionScope(Execution execution)
    : execution_(std::move(execution)), outer_(current_execution) {
  if (execution_.threads < 0) throw UsageError("threads must not be negative");
  current_execution = &execution_;
}

ExecutionScope::~ExecutionScope() { current_execution = outer_; }

void parallel_region(const std::function<void()>& work) {
  if (current_region != nullptr) return work();
  Region region{.threads = thread_count(), .device = device_wanted()};
  const auto enter = [&] {
    const Membership membership(&region);
    work();
  };
  if (region.threads == 1) return enter();
  workers_exist = true;
  const auto available =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  tbb::task_arena(std::min(region.threads, static_cast<int>(available))).execute(enter);
}

void parallel_for(Index count, const std::function<void(Index)>& body) {
  if (count <= 1) {  // Not worth a team; any loop inside makes its own.
    const Membership membership(current_region);
    check_interrupt();
    if (count == 1) body(0);
    return;
  }
  parallel_region([&] {
    const auto item = [&body, region = current_region](Index i) {
      const Membership membership(region);
      check_interrupt();
      body(i);
    };
    if (current_region->threads == 1) {
      for (Index i = 0; i < count; ++i) item(i);
      return;
    }
    // Items start in order, so a caller that lists the long ones first gets an even load.
    std::atomic<Index> next = 0;
    tbb::task_group_context context(uncancelled);
    tbb::parallel_for(
        Index{0}, count, [&](Index) { item(next++); }, tbb::simple_partitioner(), context);
  });
}

void parallel_blocks(Index total, Index block, const std::function<void(Index, Index)>& body) {
  parallel_for((total + block - 1) / block,
               [&](Index i) { body(i * block, std::min(block, total - i * block)); });
}

void parallel_tasks(const std::function<void(const Spawn&)>& root,
                    const std::function<void(Index, const Spawn&)>& body) {
  parallel_region([&] {
    Region* const region = current_region;
    if (region->threads == 1) {
      std::vector<Index> ready;
      const Spawn spawn = [&](Index task) { ready.push_back(task); };
      for (root(spawn); !ready.empty(); check_interrupt()) {
        const Index task = ready.back();
        ready.pop_back();
        body(task, spawn);
      }
      return;
    }
    tbb::task_group_context context(uncancelled);
    tbb::task_group group(context);
    const Spawn spawn = [&](Index task) {
      group.run([&, task] {
        const Membership membership(region);
        check_interrupt();
        body(task, spawn);
      });
    };
    group.run_and_wait([&] { root(spawn); });
  });
}

void check_interrupt() {
  if (current_region != nullptr && current_region->stopped) throw Interrupted();
  if (current_execution == nullptr || !current_execution->interrupted) return;
  thread_local std::chrono::steady_clock::time_point next_poll;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_poll) return;
  if (current_execution->interrupted()) {
    if (current_region != nullptr) current_region->stopped = true;
    throw Interrupted();
  }
  next_poll = now + std::chrono::milliseconds(50);
}

Device device_wanted() {
  if (current_region != nullptr) return current_region->device;
  return current_execution != nullptr ? current_execution->device : Device::automatic;
}

void report_progress(std::string_view stage, std::optional<double> fraction) {
  if (current_execution != nullptr && current_execution->progress) {
    current_execution->progress({.stage = stage, .fraction = fraction});
  }
}

void Once::run(const std::function<void()>& work) {
  const int self = getpid();
  for (int worker = worker_; worker != finished; worker = worker_) {
    if (worker == self) {
      worker_.wait(self);
    } else if (worker_.compare_exchange_strong(worker, self)) {
      const auto hand_to = [&](int next) {
        worker_ = next;
        worker_.notify_all();
      };
      try {
        run_isolated(work);
      } catch (...) {
        hand_to(nobody);
        throw;
      }
      hand_to(finished);
    }
  }
}

}  // namespace kriga
