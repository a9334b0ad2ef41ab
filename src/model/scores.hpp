// A prediction against what was observed.
#pragma once

#include "kriga/prediction.hpp"

namespace kriga {

/// What `Scores` are the means of. All are 0 for a row of no weight.
struct RowScores {
  Vector weight;
  Vector error;  ///< Absolute.
  Vector nll;
  Vector crps;
  Vector inside;
  Vector correct;  ///< Empty but for classes.
  /// The same of `Prediction::plain`, if it has one. The last two are empty but for classes.
  Vector plain_error = {};
  Vector plain_nll = {};
  Vector plain_correct = {};

  Scores means() const;
};

/// Absolute. Against a limit on this `side`, only a mean on the wrong side of it errs.
inline double error_of(double mean, double y, int side) {
  return side * (mean - y) > 0 ? 0 : std::abs(mean - y);
}

/// Throws `DataError` for values that cannot be scored.
RowScores score_rows(const Prediction& prediction, const Vector& observed,
                     const RowFacts& facts = {});

/// In sds of a normal, how far each value is above the middle of its prediction. For one of several
/// classes it is the size that a normal exceeds with that class's probability.
Vector surprises(const Prediction& prediction, const Vector& observed, const RowFacts& facts = {});

}  // namespace kriga
