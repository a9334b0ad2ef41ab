// On being loaded, OpenBLAS starts a thread and maps a buffer for each core that it sees. kriga
// uses none of them, and under `ulimit -v` on a large machine they would end the command before
// `main`. It is then too early to set OPENBLAS_NUM_THREADS, so the libraries are shown one core
// instead.

#include <sched.h>

namespace kriga {
namespace {

cpu_set_t allowed_cores;

void hide_other_cores() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  if (sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) == 0) {
    sched_setaffinity(0, sizeof one, &one);
  }
}

/// The loader runs this before the initialisers of any library, and the next after them all.
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = hide_other_cores;

[[gnu::constructor]] void show_all_cores() {
  sched_setaffinity(0, sizeof allowed_cores, &allowed_cores);
}

}  // namespace
}  // namespace kriga
