#include "platform/platform.hpp"

#include <sys/file.h>

#include <cerrno>

namespace kriga {

Quota own_quota() { return {}; }

MappedPages mapped_pages() { return {}; }

bool lists_streams(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::filesystem::equivalent(folder, "/dev/fd", absent);
}

void copy_access_list(const std::filesystem::path& /*from*/, int /*to*/) {}

/// Every Unix has flock. POSIX's own locks belong to a process, and so do not hold between threads.
bool wait_for_lock(int descriptor) {
  while (flock(descriptor, LOCK_EX) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace kriga
