#pragma once

#include <memory>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

/// Slopes of the function that were measured at some rows. Each leaves and stays with its row.
struct ObservedSlopes {
  std::vector<Index> row;  ///< Ascending.
  Matrix direction;        ///< How the expanded inputs move, one row a slope.
  Matrix basis;            ///< How the mean's basis does.
  Vector value;            ///< On the modelled scale, less that of any known mean.
  Vector unit;             ///< Its noise's sd, over `Measurements::slope_noise`.

  Index size() const { return value.size(); }
  /// Those of one row are from the first of these up to the second.
  std::pair<Index, Index> of_row(Index at) const;
};

/// Points as a solver sees them.
struct Rows {
  Matrix x;      ///< Expanded inputs, n × d.
  Matrix basis;  ///< H, the mean's basis there, n × q; q may be 0.
  std::shared_ptr<const ObservedSlopes> slopes = nullptr;

  Index size() const { return x.rows(); }
  Index measurement_count() const { return size() + (slopes ? slopes->size() : 0); }
};

/// What was seen of one row.
struct Reading {
  double value = 0;  ///< On the modelled scale, or a count.
  int side = 0;      ///< −1 where the truth is at most that, and 1 where it is at least that.
  double size = 1;   ///< The trials, or the exposure.
  double known = 0;  ///< The known mean, to which the function is added.
};

struct Dataset : Rows {
  /// On the modelled scale, less any known mean. Where there are `readings` it is only a guess at
  /// the function, to take sizes and starts from.
  Vector y;
  Vector error_variance;     ///< y_error², zero where there is none.
  Vector noise_factor = {};  ///< Multiplies the noise's variance. Empty means 1.
  /// Empty means 1. A row of weight 0 keeps its place, with an error bar that drowns it.
  Vector weight = {};
  std::vector<Reading> readings = {};  ///< Empty where each y is the function plus normal noise.

  double factor_of(Index row) const { return noise_factor.size() > 0 ? noise_factor[row] : 1; }
  double weight_of(Index row) const { return weight.size() > 0 ? weight[row] : 1; }
  Dataset subset(const std::vector<Index>& rows) const;
};

/// Disjoint sets of rows that are held out together, each ascending.
using Folds = std::vector<std::vector<Index>>;

/// Each row alone.
Folds single_folds(Index rows);
/// Every `count`th fold together.
Folds joined(const Folds& folds, std::size_t count);
/// The rows, dealt in this order into `count` folds.
Folds deal_folds(const std::vector<Index>& order, Index count);

}  // namespace kriga
