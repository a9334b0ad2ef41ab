#pragma once

#include <filesystem>

namespace kriga {

/// Waits until no other lock on a file lives, in any process, for work that reads the file and then
/// replaces it. Readers are not held up. Where there is no such file there is nothing to lock.
/// Throws `FileError`.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_ = -1;
};

}  // namespace kriga
