#include "platform/linux/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace kriga {
namespace {

namespace fs = std::filesystem;

/// Where a hierarchy of groups, or the part of it from the group `top` down, can be read.
struct Mount {
  std::string controllers;  ///< With commas around each; version 2 names none.
  fs::path top;
  fs::path folder;
};

/// The kernel writes a blank or a backslash in a mount's path as \ and three octal digits.
std::string unescaped(std::string text) {
  for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
    text.replace(at, 4, 1, static_cast<char>(std::stoi(text.substr(at + 1, 3), nullptr, 8)));
  }
  return text;
}

/// A line is: id, parent, device, top, folder, some flags, "-", type, source, options.
std::vector<Mount> group_mounts(const fs::path& process) {
  std::vector<Mount> mounts;
  std::ifstream file(process / "mountinfo");
  for (std::string line; std::getline(file, line);) {
    const bool first_version = line.find(" - cgroup ") != std::string::npos;
    if (!first_version && line.find(" - cgroup2 ") == std::string::npos) continue;
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    mounts.push_back({',' + (first_version ? words.back() : "") + ',', unescaped(words.at(3)),
                      unescaped(words.at(4))});
  }
  return mounts;
}

/// For no limit, version 2 writes "max", and version 1 writes −1 or a huge number.
void tighten(Quota& quota, const fs::path& group) {
  double bytes = 0;
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::ifstream(group / name) >> bytes) quota.bytes = std::min(quota.bytes, bytes);
  }
  // Version 1 also tells of limits on groups above those that a container can see.
  std::ifstream statistics(group / "memory.stat");
  for (std::string name; statistics >> name >> bytes;) {
    if (name == "hierarchical_memory_limit") quota.bytes = std::min(quota.bytes, bytes);
  }
  double time = 0;
  double period = 0;
  const bool has_share = std::ifstream(group / "cpu.max") >> time >> period ||
                         (std::ifstream(group / "cpu.cfs_quota_us") >> time &&
                          std::ifstream(group / "cpu.cfs_period_us") >> period);
  if (has_share && time > 0) quota.cores = std::min(quota.cores, time / period);
}

}  // namespace

Quota read_quota(const fs::path& process) {
  const std::vector<Mount> mounts = group_mounts(process);
  Quota quota;
  std::ifstream file(process / "cgroup");
  std::string controllers;
  std::string group;
  // A line is id:controllers:group.
  while (std::getline(file.ignore(16, ':'), controllers, ':') && std::getline(file, group)) {
    for (const Mount& mount : mounts) {
      if (mount.controllers.find(',' + controllers + ',') == std::string::npos) continue;
      const fs::path below = fs::path(group).lexically_relative(mount.top);
      if (below.empty() || *below.begin() == "..") continue;
      fs::path folder = mount.folder;
      tighten(quota, folder);
      for (const fs::path& name : below) tighten(quota, folder /= name);
    }
  }
  return quota;
}

}  // namespace kriga
