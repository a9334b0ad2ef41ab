// Rows that the kernel cannot tell apart share one value of f, so their weighted mean says all that
// they know of it. As one site they take one place among a point's neighbours, however many they
// are.
#pragma once

#include <cstdint>
#include <vector>

#include "solver/solver.hpp"

namespace kriga::vecchia {

using Site = std::int32_t;

/// Sites are in lexicographic order, which owes nothing to the order of the rows and keeps
/// neighbours close in memory.
struct Grouping {
  Grouping() = default;
  /// `in_order` are the `rows` of a grouping of the first inputs, if there is one.
  Grouping(const Program& program, const Matrix& inputs, std::vector<Index> in_order = {});

  Matrix x;                   ///< One row a site.
  std::vector<Index> rows;    ///< The rows, site after site.
  std::vector<Index> starts;  ///< Where each site begins in `rows`, and where the last ends.

  Index size() const { return x.rows(); }
  /// For each row.
  std::vector<Site> sites_of_rows() const;
};

struct Sites : Grouping {
  /// With these values at the rows.
  Sites(Grouping grouping, std::shared_ptr<const Rows> of, SharedVector measured);

  std::shared_ptr<const Rows> data;
  SharedVector y;
  /// β₀, by ordinary least squares. Taking it out first keeps sums of squares from cancelling.
  Vector rough_coefficients;
  /// [h; y − hᵀβ₀], one column an entry of `rows`. All that is linear in y is done to h as well.
  Matrix values;
};

}  // namespace kriga::vecchia
