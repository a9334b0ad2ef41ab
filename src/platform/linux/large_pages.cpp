// A fresh array of megabytes costs more in page faults than a pass over it does. Where Linux gives
// huge pages only on request, this makes that request, as NumPy does for its arrays. The linker
// sends here the calls to malloc from kriga's own objects, which are Eigen's, and no others.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" void* __real_malloc(std::size_t size);

extern "C" [[gnu::visibility("hidden")]] void* __wrap_malloc(std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  if (size < 2 * huge_page || size > SIZE_MAX / 2) return __real_malloc(size);
  const std::size_t whole = (size + huge_page / 2) / huge_page * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge_page, std::max(size, whole)) != 0) return __real_malloc(size);
  madvise(memory, whole, MADV_HUGEPAGE);
  return memory;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
