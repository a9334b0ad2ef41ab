#pragma once

#include "platform/platform.hpp"

namespace kriga {

/// The least limits on a process's control groups, of version 1 or 2, and on every group above
/// them. `process` is its folder in /proc.
Quota read_quota(const std::filesystem::path& process);

}  // namespace kriga
