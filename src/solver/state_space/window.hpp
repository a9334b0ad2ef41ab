// An rbf term as a few states, to rounding, at any length ℓ and over any range.
//
// Bumps exp(−(t − c)²/ℓ²) on an even grid of centres c, with independent normal weights, add up to
// a process whose kernel is exp(−(t − t')²/2ℓ²), but for a ripple of 2 exp(−π²ρ²/2) with ρ centres
// a length. Only the nearest bumps matter at any time. So each state holds one weight for as long
// as that is in this window, and then takes a new one. The ripple and what the window leaves out
// are both under 10⁻¹⁵.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace kriga::state_space {

struct Window {
  static constexpr std::ptrdiff_t size = 32;
  static constexpr double centers_a_length = 2.7;

  /// At so many lengths from a centre of the grid.
  explicit Window(double lengths)
      : position(std::clamp(lengths * centers_a_length, -1e300, 1e300)),
        front(std::floor(position)) {}

  /// The state that holds the last centre that is not ahead.
  std::ptrdiff_t slot() const {
    return static_cast<std::ptrdiff_t>(front - size * std::floor(front / size));
  }
  /// Calls visit(state) for each that has another weight in the other window.
  void for_each_renewed(const Window& other, const auto& visit) const {
    if (front == other.front) return;
    const auto count = static_cast<std::ptrdiff_t>(
        std::min(std::abs(other.front - front), static_cast<double>(size)));
    const std::ptrdiff_t first = (front < other.front ? slot() : other.slot()) + size / 2 + 1;
    for (std::ptrdiff_t k = 0; k < count; ++k) visit((first + k) % size);
  }

  double position;  ///< In steps of the grid.
  double front;
};

}  // namespace kriga::state_space
