// Quantities that are sums of independent processes. In a long table, whose label l says which
// quantity a row holds, that is the kernel
//
//     Σ_k coregion(l, scale=a_k, covariance=1) · (kernel_k + shared(site, sd=σ_k))
//
// where a site is all the other columns. With fewer processes than quantities, each of those also
// has a noise of its own, coregion(l, scale=own, covariance=1) · white(sd=1), and the a_k are
// orthogonal in its units (Bruinsma et al. 2020). Either way the mixed solver can take one process
// at a time.
#pragma once

#include <optional>
#include <vector>

#include "kernel/expression.hpp"

namespace kriga {

/// Of the sites and labels that have no row. Their matrix then takes half a gigabyte.
constexpr Index most_empty_cells = 8000;

struct Mixing {
  Index label = 0;  ///< The column.
  Matrix loadings;  ///< The a_k, one column each.
  Vector own;       ///< Zeros, if there is a process for each quantity.
  std::vector<ExpressionPointer> kernels;
  Vector shared;  ///< The σ_k.

  Index quantities() const { return loadings.rows(); }
  Index processes() const { return loadings.cols(); }
};

ExpressionPointer formula_of(const Mixing& mixing, const std::vector<Column>& columns);
/// Nothing, unless the kernel has just that form.
std::optional<Mixing> mixing_in(const Expression& kernel, const std::vector<Column>& columns);

}  // namespace kriga
