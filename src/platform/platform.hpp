// All that kriga asks of an operating system beyond POSIX. Each folder beside this file answers for
// one system, and `posix` for any.
#pragma once

#include <filesystem>
#include <limits>

namespace kriga {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The limits of a container, a service or a batch job.
struct Quota {
  double cores = unlimited;  ///< Processor time a second; it may be a fraction.
  double bytes = unlimited;
};

/// This process's, as first read.
Quota own_quota();

/// What this process has mapped, in pages; zero where the system does not tell.
struct MappedPages {
  long all = 0;   ///< What `ulimit -v` counts.
  long data = 0;  ///< What `ulimit -d` counts.
};
MappedPages mapped_pages();

/// Whether a folder's entries stand for open streams and not for names, as those of /dev/fd do.
bool lists_streams(const std::filesystem::path& folder);

/// Gives an open file another's access control list, if that has one and this user may.
void copy_access_list(const std::filesystem::path& from, int to);

/// Waits for the sole lock on a file, which lasts until this descriptor is closed and holds against
/// other threads too. On failure it returns false and sets `errno`.
bool wait_for_lock(int descriptor);

}  // namespace kriga
