#pragma once

#include <vector>

#include "kernel/program.hpp"

namespace kriga {

/// Which of the kernel and the noise to learn. Besides what the user fixed, one of each set that
/// the likelihood cannot tell apart is held still: two sds in a product, the sd and the lengths of
/// `linear`, `bias` beside an estimated constant, the noise beside `white`.
struct Freedom {
  std::vector<bool> learned;
  /// Held where it has no effect, unless the formula gives a value.
  std::vector<bool> vanishes;
  /// For each product, the factor that carries its size.
  std::vector<Index> carrier;
};

Freedom find_freedom(const Program& program, bool learn_noise, bool mean_has_constant);

}  // namespace kriga
