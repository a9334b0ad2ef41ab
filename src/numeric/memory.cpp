#include "numeric/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "kriga/error.hpp"

namespace kriga {

double memory_limit() {
  static const double machine = [] {
    double least =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    for (const char* path :
         {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (double bytes = 0; std::ifstream(path) >> bytes) least = std::min(least, bytes);
    }
    return least;
  }();
  rlimit own{};
  getrlimit(RLIMIT_AS, &own);
  return std::min(machine, static_cast<double>(own.rlim_cur));
}

void require_memory(double bytes, std::string_view job, std::string_view advice) {
  if (bytes < 1e8 || bytes <= memory_limit()) return;
  const auto size = [](double count) {
    return count < 9.99e11 ? fmt::format("{:.3g} GB", count / 1e9)
                           : fmt::format("{:.3g} TB", count / 1e12);
  };
  throw LimitError(fmt::format("{} needs {} of memory, and there are {}{}{}", job, size(bytes),
                               size(memory_limit()), advice.empty() ? "" : "; ", advice));
}

}  // namespace kriga
