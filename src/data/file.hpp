#pragma once

#include <filesystem>
#include <string_view>

namespace kriga {

/// Replaces a file, or leaves it as it was: the bytes go to a file beside it, reach the disk, and
/// are renamed over it. It keeps its owner and permissions, and a link is followed. A device, a
/// pipe or an open stream such as /dev/stdout is written to, never replaced. Throws `FileError`.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  /// Without `commit`, what was written is removed.
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;     ///< Past any link.
  std::filesystem::path temporary_;  ///< Empty where the target is written directly.
  int descriptor_ = -1;
};

/// One `AtomicFile` with these bytes.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace kriga
