// How the noise varies, learned from rows that are left out. Residuals of a fit to those same rows
// would be smallest just where it trusts them most, and feed that back.
#pragma once

#include <vector>

#include "kriga/data.hpp"
#include "likelihood/noise_shape.hpp"

namespace kriga {

/// Each row against its prediction from the others, on the modelled scale.
struct LeftOut {
  Vector gap;            ///< The reading less the prediction.
  Eigen::VectorXi side;  ///< As in `Reading`.
  Vector variance;       ///< Of the prediction, plus that of any error bar.
  Vector weight;         ///< Divides the noise's variance. A row of weight 0 does not count.
  Vector doubt;          ///< The prediction's variance alone.
};

struct NoiseFit {
  double variance = 0;  ///< Where the shape's factor is 1.
  NoiseShape shape = {};
};

/// A source that may have an effect, if that gains this much in log evidence.
struct NoiseCandidate {
  Index source = 0;
  Index labels = 0;  ///< How many there are, if it is a column of labels.
  double least_gain = 0;
};

/// From the `start`, drops the effects that no longer gain enough, and takes in the best of the
/// other candidates in turn while any does. A few wild rows do not sway it.
NoiseFit fit_noise(const LeftOut& rows, const NoiseSources& sources,
                   const std::vector<NoiseCandidate>& candidates, const NoiseFit& start);

}  // namespace kriga
