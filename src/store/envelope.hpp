// The outside of a model file. All numbers are little-endian.
//
//     8 bytes   89 4B 52 49 47 41 0D 0A  ("\x89KRIGA\r\n")
//     uint32    format version
//     uint64    the header's length in bytes
//     uint64    the count of numbers
//     …         the header: JSON
//     …         the numbers: IEEE doubles
//     uint32    CRC-32 of all before it
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kriga {

constexpr std::uint32_t format_version = 2;

struct Contents {
  std::string header;
  std::vector<double> numbers;
  std::uint32_t version = format_version;
};

std::string seal(const Contents& contents);

/// Throws `FileError` unless these bytes start a model file that this release can read.
void check_start(std::string_view bytes);
/// Throws `FileError` for a file that is of another kind, newer, cut short or damaged.
Contents unseal(std::string_view bytes);

}  // namespace kriga
