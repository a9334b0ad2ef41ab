#pragma once

#include <string_view>

namespace kriga {

/// Bytes that this process may use: the least of the machine's, its container's and its own limit.
double memory_limit();

/// Bytes that can still be mapped under `ulimit -v` and `ulimit -d`; infinite where neither is set.
double address_space_left();

bool has_memory(double bytes);
/// Throws `LimitError`, naming the job and ending with `advice`, if it cannot fit.
void require_memory(double bytes, std::string_view job, std::string_view advice = {});

}  // namespace kriga
