#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace kriga {

/// A new folder, which goes with all that it holds.
struct ScratchFolder {
  ScratchFolder() { create_directory(path); }
  ~ScratchFolder() { remove_all(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("kriga-" + std::to_string(std::random_device()()));
};

}  // namespace kriga
