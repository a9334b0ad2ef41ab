#include "platform/platform.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <fstream>
#include <string>

#include "platform/linux/control_groups.hpp"

namespace kriga {

Quota own_quota() {
  // An ordinary static would hang the child of a fork that came while it was being read.
  static constinit std::atomic<double> cores = 0;
  static constinit std::atomic<double> bytes = 0;
  if (cores == 0) {
    const Quota quota = read_quota("/proc/self");
    bytes = quota.bytes;
    cores = quota.cores;
  }
  return {.cores = cores, .bytes = bytes};
}

MappedPages mapped_pages() {
  std::array<long, 6> pages{};  // All, four kinds that have no limit, and data.
  std::ifstream usage("/proc/self/statm");
  for (long& count : pages) usage >> count;
  return {.all = pages.front(), .data = pages.back()};
}

/// /dev/fd leads into /proc, which has the streams of other processes too.
bool lists_streams(const std::filesystem::path& folder) {
  struct statfs system {};
  return statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

void copy_access_list(const std::filesystem::path& from, int to) {
  constexpr auto access_list = "system.posix_acl_access";
  std::string entries(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(from.c_str(), access_list, entries.data(), entries.size());
  if (size > 0) fsetxattr(to, access_list, entries.data(), size, 0);
}

/// Not flock, with which a script may already hold the file while it waits for this process.
bool wait_for_lock(int descriptor) {
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  return TEMP_FAILURE_RETRY(fcntl(descriptor, F_OFD_SETLKW, &whole_file)) == 0;
}

}  // namespace kriga
