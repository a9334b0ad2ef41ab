#include "store/envelope.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <cstring>

#include "kriga/error.hpp"

namespace kriga {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "\x89KRIGA\r\n";
constexpr std::size_t preamble_size = 28;

void append_bytes(std::string& bytes, const auto& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename Value>
Value read_bytes(std::string_view bytes, std::size_t at) {
  Value value;
  std::memcpy(&value, bytes.data() + at, sizeof value);
  return value;
}

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

std::string seal(const Contents& contents) {
  std::string bytes(signature);
  bytes.reserve(preamble_size + contents.header.size() + 8 * contents.numbers.size() + 4);
  append_bytes(bytes, format_version);
  append_bytes(bytes, std::uint64_t{contents.header.size()});
  append_bytes(bytes, std::uint64_t{contents.numbers.size()});
  bytes += contents.header;
  bytes.append(reinterpret_cast<const char*>(contents.numbers.data()), 8 * contents.numbers.size());
  append_bytes(bytes, checksum(bytes));
  return bytes;
}

void check_start(std::string_view bytes) {
  if (bytes.empty() || !signature.starts_with(bytes.substr(0, signature.size()))) {
    throw FileError("not a kriga model file");
  }
  if (bytes.size() < preamble_size + 4) throw FileError("the model file is cut short");
  if (const auto version = read_bytes<std::uint32_t>(bytes, 8); version > format_version) {
    throw FileError(fmt::format(
        "the model file has format version {}, and this kriga reads up to {}; use a newer kriga",
        version, format_version));
  }
}

Contents unseal(std::string_view bytes) {
  check_start(bytes);
  const auto header_size = read_bytes<std::uint64_t>(bytes, 12);
  const auto count = read_bytes<std::uint64_t>(bytes, 20);
  const std::size_t room = bytes.size() - preamble_size - 4;
  if (header_size > room || count > (room - header_size) / 8) {
    throw FileError("the model file is cut short or damaged");
  }
  const std::size_t end = preamble_size + header_size + 8 * count;
  if (end + 4 != bytes.size() ||
      read_bytes<std::uint32_t>(bytes, end) != checksum(bytes.substr(0, end))) {
    throw FileError("the model file is damaged: its checksum does not match");
  }
  Contents contents{std::string(bytes.substr(preamble_size, header_size)),
                    std::vector<double>(count), read_bytes<std::uint32_t>(bytes, 8)};
  if (count > 0)
    std::memcpy(contents.numbers.data(), &bytes[preamble_size + header_size], 8 * count);
  return contents;
}

}  // namespace kriga
