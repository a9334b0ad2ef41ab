// Any text is refused with kriga's own error, or is a kernel that prints as itself.

#include <cstdint>
#include <cstdlib>
#include <optional>

#include "kriga/kriga.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kriga;
  static const ExecutionScope one_thread({.threads = 1});
  std::optional<Kernel> kernel;
  try {
    kernel.emplace(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const Error&) {
    return 0;
  }
  const std::string printed = kernel->formula();
  if (Kernel(printed).formula() != printed) std::abort();

  const Matrix points{{0.5, 19000, 0}, {-2, 19001.5, 1}, {0.5, 19000, 1}};
  try {
    (*kernel)(
        Inputs(points, {{"x"}, {"t", ColumnKind::time}, {"k", ColumnKind::label, {"a", "b"}}}));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
