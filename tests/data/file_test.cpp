#include "data/file.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <thread>
#include <vector>

#include "data/file_lock.hpp"
#include "scratch_folder.hpp"

namespace {
thread_local std::function<void(int)> on_sync;
}

/// Stands in for the C library's, since a sync leaves no trace short of a power cut.
extern "C" int fsync(int descriptor) {
  if (on_sync) on_sync(descriptor);
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace kriga {
namespace {

namespace fs = std::filesystem;

std::string line_in(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

TEST(AtomicFile, SyncsTheBytesBeforeTheRenameAndTheFolderAfterIt) {
  const ScratchFolder scratch;
  write_atomically(scratch.path / "file", "old");
  std::vector<std::string> syncs;
  on_sync = [&](int descriptor) {
    const bool folder = fs::equivalent("/dev/fd/" + std::to_string(descriptor), scratch.path);
    syncs.push_back((folder ? "folder, " : "file, ") + line_in(scratch.path / "file"));
  };
  write_atomically(scratch.path / "file", "new");
  on_sync = nullptr;
  EXPECT_EQ(syncs, (std::vector<std::string>{"file, old", "folder, new"}));
}

TEST(AtomicFile, FollowsALinkWhetherOrNotItsFileExists) {
  const ScratchFolder scratch;
  fs::create_symlink("file", scratch.path / "link");
  for (const char* text : {"first", "second"}) {
    write_atomically(scratch.path / "link", text);
    EXPECT_EQ(line_in(scratch.path / "file"), text);
  }
}

TEST(AtomicFile, AnotherUserKeepsTheGroupOrWithholdsItsRights) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as another user";
  const ScratchFolder scratch;
  const fs::path path = scratch.path / "file";
  fs::permissions(scratch.path, fs::perms::all);
  constexpr uid_t user = 12345;
  const auto replaced = [&](uid_t owner, gid_t group) {
    write_atomically(path, "old");
    EXPECT_EQ(chown(path.c_str(), owner, group) | chmod(path.c_str(), 0664) | seteuid(user), 0);
    write_atomically(path, "new");
    struct stat now {};
    EXPECT_EQ(seteuid(0) | stat(path.c_str(), &now), 0);
    return std::pair(now.st_gid, now.st_mode & 0777U);
  };
  EXPECT_EQ(replaced(user + 1, getegid()), std::pair(getegid(), 0664U));
  EXPECT_EQ(replaced(user, 23456), std::pair(getegid(), 0644U));
}

TEST(FileLock, FollowsTheNameFromEachFileToItsSuccessor) {
  const ScratchFolder scratch;
  const fs::path path = scratch.path / "count";
  write_atomically(path, "0");
  const auto count_ten = [&] {
    for (int step = 0; step < 10; ++step) {
      const FileLock lock(path);
      write_atomically(path, std::to_string(std::stoi(line_in(path)) + 1));
    }
  };
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) thread = std::jthread(count_ten);
  }
  EXPECT_EQ(line_in(path), "60");
}

}  // namespace
}  // namespace kriga
