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

namespace kriga {

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && access(path_.c_str(), W_OK) != 0) fail();
  if (exists && !S_ISREG(old.st_mode)) {
    // A device or a pipe has no contents to protect, and must not be replaced.
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = exists ? canonical(path_) : path_;
    temporary_ = target_.parent_path() / fmt::format(".kriga-{:08x}.tmp", std::random_device()());
    descriptor_ =
        open(temporary_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, exists ? 0600 : 0666);
    if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & 0777U);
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
  if (replaces && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace kriga
