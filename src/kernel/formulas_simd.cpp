#define HWY_TARGET_INCLUDE "kernel/formulas_simd.cpp"
#include "kernel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kriga::HWY_NAMESPACE {
namespace {

#define KRIGA_LANEWISE HWY_INLINE
#include "kernel/formulas.hpp"
#undef KRIGA_LANEWISE

/// The arguments are copies, which no store can change.
template <typename One>
HWY_NOINLINE HWY_FLATTEN void over_tile(const ProfileSettings settings, const ProfileTile tile) {
  const Lanes variance = all(settings.variance);
  const auto finish = [&](Lanes value, Lanes slope, Lanes shape_slope, Size i) HWY_ATTR {
    store(hn::Mul(value, variance), tile.value + i);
    if (tile.slope != nullptr) store(hn::Mul(slope, variance), tile.slope + i);
    if (tile.shape_slope != nullptr) store(hn::Mul(shape_slope, variance), tile.shape_slope + i);
  };
  // Each is one long chain of dependent steps, so two go side by side. An odd one pairs with
  // itself.
  for (Size i = 0; i < tile.size; i += 2 * width()) {
    const Size next = i + width() < tile.size ? i + width() : i;
    Lanes value = all(0), slope = value, shape_slope = value;
    Lanes next_value = value, next_slope = value, next_shape_slope = value;
    One::at(settings, load(tile.value + i), value, slope, shape_slope);
    One::at(settings, load(tile.value + next), next_value, next_slope, next_shape_slope);
    finish(value, slope, shape_slope, i);
    finish(next_value, next_slope, next_shape_slope, next);
  }
}

}  // namespace

void formula_on_tile(Formula formula, const ProfileSettings& settings, const ProfileTile& tile) {
  with_formula(formula, [&](auto one) HWY_ATTR { over_tile<decltype(one)>(settings, tile); });
}

}  // namespace kriga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kriga {

HWY_EXPORT(formula_on_tile);
void evaluate_formula(Formula formula, const ProfileSettings& settings, const ProfileTile& tile) {
  HWY_DYNAMIC_DISPATCH(formula_on_tile)(formula, settings, tile);
}

}  // namespace kriga
#endif
