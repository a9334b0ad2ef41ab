#include "data/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "kriga/error.hpp"

namespace kriga {
namespace {

/// Not flock, with which a script may already hold the file while it waits for this process.
bool wait_for_lock(int descriptor) {
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  return TEMP_FAILURE_RETRY(fcntl(descriptor, F_OFD_SETLKW, &whole_file)) == 0;
}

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
