#pragma once

#include <ioapi.h>

#include <cstdio>

namespace kriga::workbook {

/// Has minizip take an open `std::FILE` in place of a path, and leave it open.
inline zlib_filefunc64_def open_file_functions() {
  zlib_filefunc64_def functions{};
  fill_fopen64_filefunc(&functions);
  functions.zopen64_file = [](voidpf, const void* file, int) { return const_cast<void*>(file); };
  functions.zclose_file = [](voidpf, voidpf) { return 0; };
  return functions;
}

}  // namespace kriga::workbook
