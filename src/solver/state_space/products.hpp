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
  Index column = -1;          ///< Of the expanded inputs: the time.
  std::vector<Product> terms = {};
};

/// The result points into `program`.
ProductSum multiply_out(const Program& program);

}  // namespace kriga::state_space
