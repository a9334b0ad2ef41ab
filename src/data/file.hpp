#pragma once

#include <filesystem>
#include <string_view>

namespace kriga {

/// Replaces the file, or leaves it as it was: the bytes go to a file beside it, reach the disk, and
/// are renamed over it. It keeps its permissions, and a link is followed. Throws `FileError`.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace kriga
