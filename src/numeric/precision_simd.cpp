#include "numeric/precision.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/precision_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::ScalableTag<double>;
using Floats = hn::Rebind<float, Doubles>;

void widen(std::ptrdiff_t size, const float* from, double factor, double* to) {
  const auto width = static_cast<std::ptrdiff_t>(hn::Lanes(Doubles()));
  std::ptrdiff_t i = 0;
  for (; i + width <= size; i += width) {
    const auto wide = hn::PromoteTo(Doubles(), hn::LoadU(Floats(), from + i));
    hn::StoreU(hn::Mul(wide, hn::Set(Doubles(), factor)), Doubles(), to + i);
  }
  for (; i < size; ++i) to[i] = factor * from[i];
}

void narrow(std::ptrdiff_t size, const double* from, double factor, float* to) {
  const auto width = static_cast<std::ptrdiff_t>(hn::Lanes(Doubles()));
  std::ptrdiff_t i = 0;
  for (; i + width <= size; i += width) {
    const auto wide = hn::Mul(hn::LoadU(Doubles(), from + i), hn::Set(Doubles(), factor));
    hn::StoreU(hn::DemoteTo(Floats(), wide), Floats(), to + i);
  }
  for (; i < size; ++i) to[i] = static_cast<float>(factor * from[i]);
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga {

HWY_EXPORT(widen);
void convert(std::ptrdiff_t size, const float* from, double factor, double* to) {
  HWY_DYNAMIC_DISPATCH(widen)(size, from, factor, to);
}

HWY_EXPORT(narrow);
void convert(std::ptrdiff_t size, const double* from, double factor, float* to) {
  HWY_DYNAMIC_DISPATCH(narrow)(size, from, factor, to);
}

}  // namespace kriga
#endif
