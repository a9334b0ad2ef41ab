// A kernel multiplied out into the products that have a state-space form.
#pragma once

#include <string>
#include <vector>

#include "numeric/blas.hpp"
#include "solver/solver.hpp"

namespace kriga::state_space {

struct Product {
  double factor = 1;
  std::vector<const Leaf*> leaves = {};
  /// Of a shift by label: its column, and the rows' labels in ascending order.
  Index label_column = -1;
  std::vector<double> labels = {};
  Index node = 0;  ///< The term of the outermost sum that it came from.

  Product operator*(const Product& other) const;
  Index count(Trait trait) const;
};

struct ProductSum {
  std::string obstacle = {};  ///< Why the kernel has no such form; empty if it has.
  std::vector<Product> terms = {};
  Axis time = {};

  Vector times(const ConstView& x) const { return time.warp.apply(x.col(time.column), time.name); }
};

/// The result points into the program.
ProductSum multiply_out(const Process& process);

}  // namespace kriga::state_space
