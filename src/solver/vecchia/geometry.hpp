// The space in which neighbours are found: one where the squared distance between close points is
// about the variance of the difference between f's values there. Each of the kernel's coordinates
// is divided by its length and multiplied by the sd of the summand that it is in.
//
// A summand on only some of the columns, such as time, also ties together points that are far apart
// in the others. It has a view of its own, in which those others are shrunk.
#pragma once

#include <vector>

#include "kernel/tile_program.hpp"

namespace kriga::vecchia {

class Geometry {
 public:
  /// The sizes of terms that vary with x are averaged over `points`.
  Geometry(const TileProgram& kernel, const Points& points);

  /// One column a point.
  Matrix places(const Points& points) const;
  /// One column a view: a factor for each row of `places`.
  const Matrix& views() const { return views_; }

 private:
  struct Direction {
    Index coordinate = 0;
    double squared_scale = 0;
  };
  std::vector<Direction> directions_;
  Matrix views_;
};

}  // namespace kriga::vecchia
