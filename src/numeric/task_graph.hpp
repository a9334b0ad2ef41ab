#pragma once

#include <functional>
#include <initializer_list>
#include <unordered_map>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// Tasks listed in a serial order, each with what it reads and writes. They run in parallel as far
/// as those allow, and give exactly the result of the serial order.
class TaskGraph {
 public:
  using Resource = const void*;

  void add(std::initializer_list<Resource> reads, Resource write, std::function<void()> work);
  void run();

 private:
  struct Task {
    std::function<void()> work;
    std::vector<Index> successors = {};
    int predecessors = 0;
  };
  struct Use {
    Index writer = -1;
    std::vector<Index> readers;  ///< Since that write.
  };

  std::vector<Task> tasks_;
  std::unordered_map<Resource, Use> uses_;
};

}  // namespace kriga
