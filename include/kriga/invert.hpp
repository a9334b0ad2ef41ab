#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kriga/posterior.hpp"

// From observed values back to the inputs:
//
//     p(x | y*) ∝ p(x) · Π_j p(y*_j | mean_j(x), variance_j(x) + y_error²)

namespace kriga {

struct InvertOptions {
  /// One sd a row of the observations; empty or NaN means the training rows' RMS.
  Vector y_error = {};
  double level = 0.95;  ///< Of the highest-density region.
  /// The prior is uniform between these ends, by input; for the others, over the training range.
  std::map<std::string, std::pair<double, double>> range = {};
  /// Or it is uniform over these points.
  std::optional<Inputs> candidates = {};
  /// Stands for each missing value, such as a signal too weak to be heard. The training rows must
  /// have been filled in the same way.
  std::optional<double> floor = {};
  /// Whether an observation carries the model's noise as well as its own error bar.
  bool noise = true;
  /// Learn the `ErrorModel` from held-out blocks of the training rows. It needs `noise`.
  bool calibrate = true;
  Index densities = 0;  ///< Keep the whole density of the first so many rows.
  Vector trials =
      {};  ///< Of counts that are observed: one entry a row, or one for all. Empty means 1.
  Vector exposure = {};
};

/// How observations stray from predictions. The defaults are the plain product of Gaussians.
struct ErrorModel {
  std::optional<double> degrees = {};  ///< Of freedom of Student-t errors; nothing for Gaussian.
  /// A further sd, as a multiple of each target's RMS error on the held-out blocks.
  double scatter = 0;
  /// The likelihood of m targets is raised to the power 1/(1 + (m − 1) · sharing).
  double sharing = 0;
  Index sites = 0;      ///< Held out to learn these; 0 if none were.
  double coverage = 0;  ///< The share of them that their 95% region held.
};

struct Interval {
  double lower = 0;
  double upper = 0;
  double probability = 0;
};

/// One row an observation, and one column an input. A row with nothing observed is NaN.
struct Inversion {
  std::vector<Column> inputs;
  Matrix mean;
  Matrix median;  ///< Of each input by itself.
  Matrix mode;
  Matrix sd;

  /// The highest-density region is where the density is at least this.
  Vector threshold;
  Vector size;  ///< Its length, area or volume, or its number of candidates.
  std::vector<std::vector<Interval>> intervals;  ///< Its parts, ascending, for one input's grid.

  Eigen::VectorXi misfit;  ///< 1 where the observation is implausible everywhere.
  Eigen::VectorXi edge;    ///< 1 where the range's edge has over half the mode's density.

  Matrix points;             ///< The candidates, or the centres of the grid's cells.
  std::vector<Index> shape;  ///< The grid's cells along each input; the first changes fastest.
  /// Of the rows asked for: one column a point, per unit of length, area or volume, or for
  /// candidates a probability.
  Matrix density;
  ErrorModel errors;
};

/// A published calibration: the mean and the sd of y at some values of one input, and linear
/// between them.
struct Curve {
  Inputs x;
  Vector mean;
  Vector sd;

  /// As `Posterior::invert`, with Gaussian errors.
  Inversion invert(const Vector& observed, const InvertOptions& options = {}) const;
};

}  // namespace kriga
