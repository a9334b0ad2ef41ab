#pragma once

#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// Points as a solver sees them.
struct Rows {
  Matrix x;      ///< Expanded inputs, n × d.
  Matrix basis;  ///< H, the mean's basis there, n × q; q may be 0.

  Index size() const { return x.rows(); }
};

struct Dataset : Rows {
  Vector y;               ///< On the modelled scale, less any known mean.
  Vector error_variance;  ///< y_error², zero where there is none.

  Dataset subset(const std::vector<Index>& rows) const;
};

/// Disjoint sets of rows that are held out together, each ascending.
using Folds = std::vector<std::vector<Index>>;

/// Each row alone.
Folds single_folds(Index rows);
/// The rows, dealt in this order into `count` folds.
Folds deal_folds(const std::vector<Index>& order, Index count);

}  // namespace kriga
