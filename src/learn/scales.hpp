// The sizes in the data that priors, bounds and starting values are relative to. They make learning
// blind to units and offsets.
#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace kriga {

struct ColumnScale {
  double spread = 1;  ///< The standard deviation.
  /// The same once wide gaps between neighbouring values are closed: the scale within clusters, or
  /// without a far-off value.
  double local = 1;
  double spacing = 1;  ///< The median gap between distinct values.
  double range = 1;
};

struct Scales {
  std::vector<ColumnScale> columns;
  double signal = 1;       ///< The RMS of what the mean leaves to the kernel.
  double variation = 1;    ///< The same about its own average.
  bool explained = false;  ///< The mean leaves nothing, so there is nothing to learn from.
  Vector residual;         ///< y less the mean by ordinary least squares.
};

ColumnScale measure_column(const Vector& values);
/// Without `with_gaps` no column is sorted, and only their spreads are measured.
Scales measure_scales(const Dataset& data, bool with_gaps);

/// The rows in a seeded random order that depends only on the ranks of their values: not on units,
/// or on the order of rows or columns.
std::vector<Index> shuffled_rows(const Dataset& data, std::uint64_t seed = 0);

/// Likewise in short runs of neighbours along one column, so that the first few hundred rows show
/// both the slow and the fast variation of a long series.
std::vector<Index> shuffled_runs(const Dataset& data, Index column);

}  // namespace kriga
