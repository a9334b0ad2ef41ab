#pragma once

#include <algorithm>

namespace kriga {

/// Rises smoothly from 0 at −1 to 1 at 1.
inline double ramp(double position) {
  const double t = std::clamp(position, -1.0, 1.0);
  return (1 + t) * (1 + t) * (2 - t) / 4;
}

}  // namespace kriga
