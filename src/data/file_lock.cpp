#include "data/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "kriga/error.hpp"
#include "platform/platform.hpp"

namespace kriga {
namespace {

bool is_open_on(int descriptor, const struct stat& file) {
  struct stat opened {};
  return fstat(descriptor, &opened) == 0 && opened.st_dev == file.st_dev &&
         opened.st_ino == file.st_ino;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path) {
  // The lock's last holder has usually put a new file under the name, and then that is the one.
  struct stat named {};
  while (stat(path.c_str(), &named) == 0 && S_ISREG(named.st_mode)) {
    if (descriptor_ >= 0 && is_open_on(descriptor_, named)) return;
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ >= 0 && wait_for_lock(descriptor_)) continue;
    const std::string cause = std::generic_category().message(errno);
    if (descriptor_ >= 0) close(descriptor_);
    throw FileError(fmt::format("cannot lock {}: {}", path.string(), cause));
  }
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace kriga
