#include "data/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "kriga/error.hpp"
#include "platform/platform.hpp"

namespace kriga {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// The links must not form a loop.
fs::path past_links(fs::path path) {
  std::error_code absent;
  while (fs::is_symlink(path, absent) && !lists_streams(folder_of(path))) {
    path = folder_of(path) / fs::read_symlink(path);
  }
  return path;
}

/// One of the process's own streams is shared, not opened again, so that it keeps one position.
int open_stream(const fs::path& path) {
  std::error_code absent;
  if (fs::equivalent(folder_of(path), "/dev/fd", absent)) {
    return fcntl(std::stoi(path.filename()), F_DUPFD_CLOEXEC, 0);
  }
  return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

/// Gives a new file the owner, group and permissions of the old, as far as this user may.
void inherit_access(int descriptor, const fs::path& path, const struct stat& old) {
  constexpr auto same_owner = static_cast<uid_t>(-1);
  if (fchown(descriptor, old.st_uid, old.st_gid) != 0 &&
      fchown(descriptor, same_owner, old.st_gid) != 0) {
    // What the old group was allowed is not for another: that gets what everyone had.
    fchmod(descriptor, (old.st_mode & 0707U) | (old.st_mode & 07U) << 3U);
    return;
  }
  fchmod(descriptor, old.st_mode & 0777U);
  copy_access_list(path, descriptor);
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail();
  target_ = past_links(path_);
  if (exists && (!S_ISREG(old.st_mode) || lists_streams(folder_of(target_)))) {
    descriptor_ = open_stream(target_);
  } else {
    if (exists && access(target_.c_str(), W_OK) != 0) fail();
    temporary_ = folder_of(target_) / fmt::format(".kriga-{:08x}.tmp", std::random_device()());
    descriptor_ =
        open(temporary_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, exists ? 0600 : 0666);
    if (exists && descriptor_ >= 0) inherit_access(descriptor_, target_, old);
  }
  if (descriptor_ < 0) fail();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw FileError(fmt::format("cannot write {}: {}", path_.string(), cause));
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  const bool replaces = !temporary_.empty();
  if (replaces && fsync(descriptor_) != 0) fail();
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!replaces) return;
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
  // The new name is on the disk only once its folder is. A folder that may not be listed, or whose
  // file system has no such operation, cannot be synced.
  descriptor_ = open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ >= 0 && fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace kriga
