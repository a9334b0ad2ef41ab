// How rows were observed: what a user may say of each, and what a model makes of the target.
#pragma once

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "kriga/matrix.hpp"

namespace kriga {

enum class Transform { automatic, none, log, sqrt, logit };

/// Whether the noise is of one size in all rows.
enum class NoiseForm { automatic, constant, varying };

struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool operator==(const Range&) const = default;
};

/// ∂y/∂x, one row a point and one column an input, with NaN where it is unknown. Any Eigen matrix
/// converts to it. Along a date it is the change in a day.
struct KnownSlopes {
  Matrix values;
  std::vector<std::string> inputs;  ///< Of each column. Empty means all the inputs, in their order.

  KnownSlopes() = default;
  template <typename Derived>
  KnownSlopes(const Eigen::DenseBase<Derived>& slopes, std::vector<std::string> along = {})
      : values(slopes), inputs(std::move(along)) {}
};

/// What is known of some rows beside their values. Each is empty, or has one entry a row.
struct RowFacts {
  Vector y_error = {};        ///< A known sd, or NaN for a row that has none.
  Vector sample_weight = {};  ///< A row of weight 2 counts as that row twice, and of 0 not at all.
  Vector trials = {};         ///< Of a binomial, whose y is the number of successes.
  Vector exposure = {};       ///< Of a count, whose expected value is in proportion to it.
  /// 1 where the true value is at most, or at least, y, and otherwise 0. One column serves all
  /// targets, or there is one for each.
  Matrix at_most = {};
  Matrix at_least = {};
  KnownSlopes y_gradient = {};  ///< For one target only.
};

/// How y comes of the modelled function.
struct Response {
  /// "gaussian", "student", "binomial", "categorical", "poisson" or "negative_binomial".
  std::string likelihood = "gaussian";
  Transform transform = Transform::none;
  bool mirrored = false;  ///< The transform is of −y.
  Range range = {};       ///< The values that y can take. One at an end is censored there.
  /// The values over which a transform that kriga chose holds. Beyond them it is a straight line.
  Range curved = {};
  std::vector<std::string> classes = {};  ///< Where y is a position in this list.

  bool operator==(const Response&) const = default;
};

}  // namespace kriga
