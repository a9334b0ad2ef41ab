#pragma once

#include <ioapi.h>

#include <cstdio>

namespace kriga::workbook {

/// Has minizip take an open `std::FILE` in place of a path, and leave it open. minizip-ng has no
/// functions of its own to lend, and differs in the types of the integers.
inline zlib_filefunc64_def open_file_functions() {
  static_assert(ZLIB_FILEFUNC_SEEK_SET == SEEK_SET && ZLIB_FILEFUNC_SEEK_CUR == SEEK_CUR &&
                ZLIB_FILEFUNC_SEEK_END == SEEK_END);
  zlib_filefunc64_def functions{};
  functions.zopen64_file = [](void*, const void* file, int) { return const_cast<void*>(file); };
  functions.zread_file = [](void*, void* file, void* bytes, auto size) -> decltype(size) {
    return std::fread(bytes, 1, size, static_cast<std::FILE*>(file));
  };
  functions.zwrite_file = [](void*, void* file, const void* bytes, auto size) -> decltype(size) {
    return std::fwrite(bytes, 1, size, static_cast<std::FILE*>(file));
  };
  functions.ztell64_file = [](void*, void* file) -> ZPOS64_T {
    return std::ftell(static_cast<std::FILE*>(file));
  };
  functions.zseek64_file = [](void*, void* file, ZPOS64_T offset, int origin) -> long {
    return std::fseek(static_cast<std::FILE*>(file), static_cast<long>(offset), origin);
  };
  functions.zerror_file = [](void*, void* file) {
    return std::ferror(static_cast<std::FILE*>(file));
  };
  functions.zclose_file = [](void*, void*) { return 0; };
  return functions;
}

}  // namespace kriga::workbook
