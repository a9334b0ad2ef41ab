// What Linux's control groups allow a process: the limits of a container, a service or a batch job.
#pragma once

#include <filesystem>
#include <limits>

namespace kriga {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

struct Quota {
  double cores = unlimited;  ///< Processor time a second; it may be a fraction.
  double bytes = unlimited;
};

/// The least limits on a process's groups, of version 1 or 2, and on every group above them.
/// `process` is its folder in /proc.
Quota read_quota(const std::filesystem::path& process);

/// This process's, as first read.
const Quota& own_quota();

}  // namespace kriga
