#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kriga/options.hpp"

namespace kriga {

/// Means over the rows scored, in the units of y. A censored row's error is by how much the mean
/// lies beyond its limit. For classes, `crps` is Brier's score, half the squared distance between
/// the probabilities and the truth, and an error is its root.
struct Scores {
  Index rows = 0;
  double rmse = 0;
  double mae = 0;
  double nll = 0;       ///< Negative log predictive density, or probability: the log loss.
  double crps = 0;      ///< Continuous ranked probability score.
  double coverage = 0;  ///< The share of rows inside [lower, upper].
  std::optional<double> accuracy = {};  ///< For classes, the share of rows in the likeliest.
  /// The same of the training rows' plain mean or rate, which ignores the inputs. For classes it is
  /// their plain shares, and only those have the last two.
  std::optional<double> baseline_rmse = {};
  std::optional<double> baseline_mae = {};
  std::optional<double> baseline_nll = {};
  std::optional<double> baseline_accuracy = {};
};

/// One entry a point, in the units of y. With more than two classes y has no units, and the
/// vectors of numbers are NaN.
struct Prediction {
  Vector mean;  ///< y's expected value: for 0 and 1, the probability of 1.
  Vector median;
  Vector sd_f;   ///< Of that expected value.
  Vector sd_y;   ///< Of a new observation.
  Vector lower;  ///< The central interval: unless otherwise asked, for a new observation.
  Vector upper;
  /// 1 where the data say little: beyond their ranges and labels, off the strip or in a wide gap
  /// between them, or against what the fit had to assume.
  Eigen::VectorXi outside;

  /// For classes: one column each, in the order of `Response::classes`; and the likeliest.
  Matrix probability;
  std::vector<std::string> label;

  /// The mean and the sd on the modelled scale: of a new observation, or for counts and classes of
  /// the value behind it.
  Vector location;
  Vector scale;
  Response response;
  bool logarithmic = false;  ///< That scale is log y.
  /// There it is a mixture with a part for each of `Posterior::members`: their weights, and their
  /// means and sds, one column each.
  Vector weights;
  Matrix locations;
  Matrix scales;
  /// What else the likelihood needs, if anything: its own parameter; the part of each variance
  /// that is the noise's; each point's trials or exposure.
  double shape = 0;
  Matrix noises;
  Vector sizes;
  /// Where a measurement's inputs are missing, equally likely offsets from the heaviest part's
  /// mean, which hold most of what the gaps add to its variance. Zeros for a whole point; or empty.
  Matrix outlines;
  /// The training rows' plain mean, for each unit of `sizes`, or each class's share of them. It has
  /// one row for all points, or one for each.
  Matrix plain;
  /// Where the points were predicted by different fits: the prediction of each, and each point's
  /// position among those. Only they then have a mixture, and each has its own modelled scale.
  std::vector<Prediction> parts;
  std::vector<Index> part_of;
  /// For groups of points, a row each: how its y comes of the y that the fields above describe.
  Matrix sums;

  /// As `PredictOptions::mean_only` leaves it. The functions below then throw `UsageError`.
  bool is_mean_only() const { return location.size() < mean.size(); }
  /// The probability that a new observation exceeds `value`.
  Vector above(double value) const;
  /// The value that a new observation stays at or below with this probability.
  Vector quantile(double share) const;
  /// Of `facts`, the weights and the limits count here; the rest belong to the prediction.
  Scores score(const Vector& observed, const RowFacts& facts = {}) const;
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
