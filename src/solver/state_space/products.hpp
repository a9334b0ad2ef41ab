// A kernel multiplied out into the products that have a state-space form.
#pragma once

#include <string>
#include <vector>

#include "kernel/program.hpp"

namespace kriga::state_space {

struct Product {
  double factor = 1;
  std::vector<const Leaf*> leaves = {};
  Index node = 0;  ///< The term of the outermost sum that it came from.

  Product operator*(const Product& other) const;
  Index count(Trait trait) const;
};

struct ProductSum {
  std::string obstacle = {};  ///< Why the kernel has no such form; empty if it has.
  std::vector<Product> terms = {};
  Axis time = {};

  Vector times(const Matrix& x) const { return time.warp.apply(x.col(time.column), time.name); }
};

/// The result points into `program`.
ProductSum multiply_out(const Program& program);

}  // namespace kriga::state_space
