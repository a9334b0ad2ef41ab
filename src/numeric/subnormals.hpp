#pragma once

#include <cstdint>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace kriga {

/// While this lives, the thread takes subnormal numbers for zero: they slow some processors a
/// hundredfold. On processors other than x86 and 64-bit Arm it does nothing.
class SubnormalsOff {
 public:
  SubnormalsOff() { set_control(outer_ | flush); }
  ~SubnormalsOff() { set_control(outer_); }
  SubnormalsOff(const SubnormalsOff&) = delete;
  SubnormalsOff& operator=(const SubnormalsOff&) = delete;

 private:
#if defined(__SSE2__)
  static constexpr std::uint64_t flush = 0x8040;  // One bit for results, and one for operands.
  static std::uint64_t control() { return _mm_getcsr(); }
  static void set_control(std::uint64_t bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flush = 1 << 24;
  static std::uint64_t control() {
    std::uint64_t bits = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_control(std::uint64_t bits) { __asm__ volatile("msr fpcr, %0" : : "r"(bits)); }
#else
  static constexpr std::uint64_t flush = 0;
  static std::uint64_t control() { return 0; }
  static void set_control(std::uint64_t /*bits*/) {}
#endif

  std::uint64_t outer_ = control();
};

}  // namespace kriga
