#pragma once

#include "kriga/kriga.hpp"
#include "numeric/random.hpp"

namespace kriga {

/// A positive, smooth function of two inputs, with noise.
struct Waves {
  explicit Waves(Index rows, std::uint64_t seed = 0) : x(Random(seed).normals(rows, 2)) {
    y = 4 + (2 * x.col(0)).array().sin() + x.col(1).array().cos() +
        0.1 * Random(seed, 1).normals(rows, 1).array();
  }

  Matrix x;
  Vector y;
};

}  // namespace kriga
