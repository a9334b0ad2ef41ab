#include "numeric/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "kriga/error.hpp"
#include "platform/platform.hpp"

namespace kriga {
namespace {

double own_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? unlimited : static_cast<double>(limit.rlim_cur);
}

double bytes_in(long pages) {
  return static_cast<double>(pages) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

double memory_limit() {
  return std::min({bytes_in(sysconf(_SC_PHYS_PAGES)), own_quota().bytes, own_limit(RLIMIT_AS),
                   own_limit(RLIMIT_DATA)});
}

double address_space_left() {
  const double all = own_limit(RLIMIT_AS);
  const double data = own_limit(RLIMIT_DATA);
  if (std::min(all, data) == unlimited) return unlimited;
  const MappedPages mapped = mapped_pages();
  return std::max(0.0, std::min(all - bytes_in(mapped.all), data - bytes_in(mapped.data)));
}

bool has_memory(double bytes) { return bytes < 1e8 || bytes <= memory_limit(); }

void require_memory(double bytes, std::string_view job, std::string_view advice) {
  if (has_memory(bytes)) return;
  const auto size = [](double count) {
    return count < 9.99e11 ? fmt::format("{:.3g} GB", count / 1e9)
                           : fmt::format("{:.3g} TB", count / 1e12);
  };
  throw LimitError(fmt::format("{} needs {} of memory, and there are {}{}{}", job, size(bytes),
                               size(memory_limit()), advice.empty() ? "" : "; ", advice));
}

}  // namespace kriga
