#pragma once

#include <string>
#include <vector>

#include "kriga/options.hpp"

namespace kriga {

/// Means over the rows scored, in the units of y.
struct Scores {
  Index rows = 0;
  double rmse = 0;
  double mae = 0;
  double nll = 0;       ///< Negative log predictive density.
  double crps = 0;      ///< Continuous ranked probability score.
  double coverage = 0;  ///< The share of rows inside [lower, upper].
};

/// One entry a point, in the units of y.
struct Prediction {
  Vector mean;
  Vector median;
  Vector sd_f;   ///< Of the function.
  Vector sd_y;   ///< Of a new observation.
  Vector lower;  ///< The central interval for a new observation.
  Vector upper;
  /// 1 where the data say little: beyond their ranges and labels, off the strip or in a wide gap
  /// between them, or against what the fit had to assume.
  Eigen::VectorXi outside;

  /// The mean and the sd of a new observation on the modelled scale.
  Vector location;
  Vector scale;
  Transform transform = Transform::none;
  bool logarithmic = false;  ///< That scale is log y.
  /// There it is a mixture of one normal for each of `Posterior::members`: their weights, and their
  /// means and sds, one column each.
  Vector weights;
  Matrix locations;
  Matrix scales;

  /// The probability that a new observation exceeds `value`.
  Vector above(double value) const;
  Scores score(const Vector& observed) const;
};

struct CrossValidation {
  std::vector<Index> rows;  ///< The training rows that were predicted, ascending.
  std::vector<Index> fold;  ///< The fold of each.
  Vector observed;
  Prediction prediction;
  Scores scores;
};

/// One additive part of the function, on the modelled scale. The first, "mean", is the mean
/// function plus each term's average over the training rows; the kernel's terms follow, each
/// centred over those rows. They are the heaviest member's, and "mean" also holds what the others
/// change, so that the means add up to `Prediction::location`.
struct Component {
  std::string name;
  Vector mean;
  Vector sd;
};

/// ∂f/∂x in the units of y over those of x: one row a point, one column an input that is no label.
/// Under a log transform it is the slope of exp(`location`), which is about the median.
struct Gradient {
  std::vector<std::string> inputs;
  Matrix mean;
  Matrix sd;
};

/// The weight view of a kernel with D features: f(x) = ψ(x)ᵀw with w ~ N(0, Σp).
struct Weights {
  std::vector<std::string> names;
  Vector mean;        ///< The posterior mean, which is also the MAP estimate.
  Matrix covariance;  ///< The posterior covariance, D × D.
  Vector ml;          ///< The maximum-likelihood estimate (of least norm where it is not unique).

  const Vector& map() const { return mean; }
  /// Draws from the posterior, one a row.
  Matrix sample(Index n, std::uint64_t seed = 0) const;
};

}  // namespace kriga
