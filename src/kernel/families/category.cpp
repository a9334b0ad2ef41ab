// 1 where two points have the same labels, so that s = 0, and otherwise `correlation`.
#include <bit>

#include "kernel/families/table.hpp"

namespace kriga::families {
namespace {

/// A sign that all labels share, and one from a hash of each.
Samples draw_labels(const ProfileSettings& settings, const ConstView& u, Random& random) {
  Samples values = Samples::Constant(u.rows(), std::sqrt(settings.shape) * random.sign());
  const std::uint64_t key = random.bits();
  for (Index i = 0; i < values.size(); ++i) {
    std::uint64_t hash = key;
    for (const double label : u.row(i))
      hash = scramble(hash ^ std::bit_cast<std::uint64_t>(label + 0.0));
    values[i] += std::sqrt(1 - settings.shape) * ((hash & 1U) != 0 ? 1 : -1);
  }
  return std::sqrt(settings.variance) * values;
}

/// A shift that all labels share, and one of each.
void split_by_label(const Leaf& leaf, const Vector& theta, StateSpaceForm& form) {
  const double correlation = theta[leaf.shape];
  form.weights = {std::sqrt(correlation), std::sqrt(1 - correlation)};
  form.sharpening = {0.5, -0.5 * correlation / (1 - correlation)};
  form.effects.push_back({leaf.shape, by_sharpness});
}

}  // namespace

Family category() {
  constexpr Domain fractions{"a number from 0 to under 1", 0, 1 - 0x1p-53};
  return {.name = "category",
          .keywords = {{"correlation", fractions, Keyword::Role::shape}, sd_keyword},
          .compares_labels = true,
          .smoothness = 0,
          .profile = {.formula = Formula::equality, .draw = draw_labels},
          .state_space = split_by_label};
}

}  // namespace kriga::families
