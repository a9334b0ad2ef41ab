// Any bytes are refused with kriga's own error, or are a model that can be shown and can predict.

#include <cstdint>
#include <cstring>

#include "kriga/kriga.hpp"
#include "store/envelope.hpp"

namespace kriga {
namespace {

/// A mutated file with its lengths and checksum made right, so that the loader reads on.
std::string resealed(std::string_view bytes) {
  constexpr std::size_t count_at = 20;
  constexpr std::size_t header_at = 28;
  constexpr std::size_t checksum_size = 4;
  if (bytes.size() < header_at + checksum_size) return std::string(bytes);
  std::uint64_t count = 0;
  std::memcpy(&count, &bytes[count_at], sizeof count);
  const std::string_view body = bytes.substr(header_at, bytes.size() - header_at - checksum_size);
  count %= body.size() / sizeof(double) + 1;
  Contents contents{std::string(body.substr(0, body.size() - count * sizeof(double))),
                    std::vector<double>(count)};
  body.copy(reinterpret_cast<char*>(contents.numbers.data()), body.size(), contents.header.size());
  return seal(contents);
}

void use(std::string_view bytes) try {
  const Posterior model = deserialize(bytes);
  for (Index k = 0; k < std::ssize(model.models()); ++k) {
    const Posterior target = model.target(k);
    target.report().text();
    target.report().json();
    target.predict(target.training_inputs());
  }
} catch (const Error&) {
  return;
}

}  // namespace
}  // namespace kriga

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const kriga::ExecutionScope one_thread({.threads = 1});
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    kriga::unseal(bytes);
  } catch (const kriga::FileError&) {
    kriga::use(kriga::resealed(bytes));
    return 0;
  }
  kriga::use(bytes);
  return 0;
}
