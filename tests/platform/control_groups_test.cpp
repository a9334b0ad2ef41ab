#include "platform/linux/control_groups.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>

#include "scratch_folder.hpp"

namespace kriga {
namespace {

/// A process's folder of /proc, and hierarchies of groups beside it.
class Groups : public testing::Test {
 protected:
  void append(const std::string& name, const std::string& line) {
    create_directories((scratch_.path / name).parent_path());
    std::ofstream(scratch_.path / name, std::ios::app) << line << '\n';
  }
  void mount(const char* top, const char* folder, const char* type_and_options) {
    append("proc/mountinfo", fmt::format("36 27 0:32 {} {}/{} rw shared:9 - {}", top,
                                         scratch_.path.string(), folder, type_and_options));
  }
  std::pair<double, double> cores_and_bytes() const {
    const Quota quota = read_quota(scratch_.path / "proc");
    return {quota.cores, quota.bytes};
  }

 private:
  ScratchFolder scratch_;
};

TEST_F(Groups, NoneMeansNoLimit) { EXPECT_EQ(cores_and_bytes(), std::pair(unlimited, unlimited)); }

TEST_F(Groups, Version2TakesTheLeastAlongThePath) {
  mount("/", "disk", "ext4 /dev/sda rw");
  mount("/", "all\\040groups", "cgroup2 none rw,nsdelegate");
  append("proc/cgroup", "0::/batch/job:7/step");
  append("all groups/batch/memory.max", "9000");
  append("all groups/batch/cpu.max", "150000 100000");
  append("all groups/batch/job:7/memory.max", "4000");
  append("all groups/batch/job:7/cpu.max", "400000 100000");
  append("all groups/batch/job:7/step/memory.max", "max");
  append("all groups/batch/job:7/step/cpu.max", "max 100000");
  append("all groups/batch/other/memory.max", "10");
  EXPECT_EQ(cores_and_bytes(), std::pair(1.5, 4000.0));
}

TEST_F(Groups, Version1HasAPathForEachController) {
  mount("/", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  mount("/", "memory", "cgroup cgroup rw,memory");
  append("proc/cgroup", "12:memory:/a/b\n4:cpu,cpuacct:/c/d\n3:cpuset:/e\n0::/e");
  append("memory/a/memory.limit_in_bytes", "5000");
  append("memory/a/b/memory.limit_in_bytes", "9223372036854771712");
  for (const auto& [group, time] : {std::pair("c", "100000"), {"c/d", "-1"}, {"e", "1000"}}) {
    append(fmt::format("cpu/{}/cpu.cfs_quota_us", group), time);
    append(fmt::format("cpu/{}/cpu.cfs_period_us", group), "50000");
  }
  EXPECT_EQ(cores_and_bytes(), std::pair(2.0, 5000.0));
}

TEST_F(Groups, AContainerSeesItsOwnGroupAtTheTopOfTheMount) {
  mount("/pods/a\\134x2db", "memory", "cgroup cgroup ro,memory");
  mount("/", "unified", "cgroup2 none ro");
  append("proc/cgroup", "5:memory:/pods/a\\x2db\n0::/");
  append("memory/memory.limit_in_bytes", "8000");
  append("unified/cpu.max", "50000 100000");
  EXPECT_EQ(cores_and_bytes(), std::pair(0.5, 8000.0));
  append("memory/memory.stat", "cache 0\nhierarchical_memory_limit 6000\ntotal_rss 12");
  EXPECT_EQ(cores_and_bytes(), std::pair(0.5, 6000.0));
}

}  // namespace
}  // namespace kriga
