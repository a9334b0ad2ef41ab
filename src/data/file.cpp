#include "data/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "kriga/error.hpp"

namespace kriga {
namespace {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  const auto failure = [&](int code) {
    return FileError(
        fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(code)));
  };
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && access(path.c_str(), W_OK) != 0) throw failure(errno);
  // A device or a pipe has no contents to protect, and must not be replaced.
  const bool replace = !exists || S_ISREG(old.st_mode);
  const std::filesystem::path target = exists && replace ? canonical(path) : path;
  const std::filesystem::path opened =
      replace ? target.parent_path() / fmt::format(".kriga-{:08x}.tmp", std::random_device()())
              : target;

  const int descriptor =
      open(opened.c_str(), O_WRONLY | O_CLOEXEC | (replace ? O_CREAT | O_EXCL : 0),
           exists ? 0600 : 0666);
  if (descriptor < 0) throw failure(errno);
  if (exists && replace) fchmod(descriptor, old.st_mode & 0777U);
  int code = write_all(descriptor, bytes) && (!replace || fsync(descriptor) == 0) ? 0 : errno;
  if (close(descriptor) != 0 && code == 0) code = errno;
  if (replace && code == 0 && rename(opened.c_str(), target.c_str()) != 0) code = errno;
  if (code == 0) return;
  if (replace) unlink(opened.c_str());
  throw failure(code);
}

}  // namespace kriga
