#include "numeric/task_graph.hpp"

#include <atomic>

#include "numeric/threads.hpp"

namespace kriga {

void TaskGraph::add(std::initializer_list<Resource> reads, Resource write,
                    std::function<void()> work) {
  const Index task = std::ssize(tasks_);
  tasks_.push_back({.work = std::move(work)});
  const auto follow = [&](Index earlier) {
    if (earlier < 0) return;
    tasks_[earlier].successors.push_back(task);
    ++tasks_[task].predecessors;
  };
  for (const Resource resource : reads) {
    Use& use = uses_[resource];
    follow(use.writer);
    use.readers.push_back(task);
  }
  Use& use = uses_[write];
  follow(use.writer);
  for (const Index reader : use.readers) follow(reader);
  use = {.writer = task, .readers = {}};
}

void TaskGraph::run() {
  if (uses_.size() <= 1) {  // A chain.
    return parallel_for(1, [&](Index) {
      for (const Task& task : tasks_) task.work();
    });
  }
  std::vector<std::atomic<int>> finished_predecessors(tasks_.size());
  // A thread takes the task that it spawned last, so the earliest in the list is spawned last.
  parallel_tasks(
      [&](const Spawn& spawn) {
        for (Index task = std::ssize(tasks_) - 1; task >= 0; --task) {
          if (tasks_[task].predecessors == 0) spawn(task);
        }
      },
      [&](Index task, const Spawn& spawn) {
        tasks_[task].work();
        const std::vector<Index>& successors = tasks_[task].successors;
        for (auto next = successors.rbegin(); next != successors.rend(); ++next) {
          if (++finished_predecessors[*next] == tasks_[*next].predecessors) spawn(*next);
        }
      });
}

}  // namespace kriga
