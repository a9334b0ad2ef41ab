// A model as a field over its place alone, with its other inputs held: the rows moved to those
// inputs by their estimated effect, and the variogram that the kernel gives the field.
#pragma once

#include <vector>

#include "assess/sample_variogram.hpp"
#include "data/place.hpp"
#include "model/model.hpp"

namespace kriga {

/// It refers to the model, which has one function, and is of its heaviest member.
class HeldField {
 public:
  /// `typical` is a point in the model's columns. Rows pair only if they agree in the columns
  /// `layering`, which so need not be held.
  HeldField(const Model& model, Place place, Inputs typical, std::vector<Index> layering);

  /// Whether some input's effect is taken out of the rows.
  bool adjusts() const { return !covariates_.empty(); }
  /// On the modelled scale, less the mean function; a limit stands for its row. With z a row's
  /// value, x its inputs and x̃ those with the covariates held, each is
  ///
  ///     f(x̃) + g (z − f(x)),
  ///
  /// where g is 1 for a measurement. For a count z is its Gaussian stand-in, and g the share of
  /// that one's variance that is nugget, not chance. Where f does not cancel, the values are of 800
  /// rows at most, with their posterior covariance: estimates alone would be smoother than the
  /// field.
  SpatialValues rows() const;

  /// The variance of a typical row about the function, without what is its own.
  double nugget() const { return nugget_; }
  /// At these distances from the typical point, towards an azimuth in degrees.
  Vector semivariances(const Vector& distances, double azimuth) const;

 private:
  std::vector<Index> chosen_rows() const;
  void estimate(const Inputs& given, const std::vector<Index>& rows, SpatialValues& result) const;

  const Model& model_;
  Place place_;
  Inputs typical_;
  std::vector<Index> layering_;
  std::vector<Index> covariates_;
  AddedVariance added_;  ///< For each row of the data.
  double nugget_ = 0;
};

}  // namespace kriga
