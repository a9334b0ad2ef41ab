// From the members' moments on the modelled scale to a prediction in the units of y.
#pragma once

#include "kriga/data.hpp"
#include "kriga/prediction.hpp"
#include "likelihood/likelihood.hpp"
#include "model/member.hpp"

namespace kriga {

/// On the modelled scale, one row a point and one column a member.
struct Latent {
  Vector weights;
  Matrix mean;
  Matrix function_variance;
  Matrix observation_variance;  ///< For a count, of the value behind it.
  Matrix noise = {};            ///< As `Scatter::noise`; only where its tails are heavy.
  double shape = 0;
  Matrix outlines = {};  ///< As in `Prediction`.

  /// Makes one member's column of `observation_variance`, from that of the function.
  void observe(Index member, const AddedVariance& added, const Likelihood& likelihood);
};

/// The mean of each row's mixture, and its variance where its parts have these.
Vector mixed_mean(const Vector& weights, const Matrix& means);
Vector mixed_variance(const Vector& weights, const Matrix& means, const Matrix& variances);

/// With nothing marked outside. `sizes` has the trials or the exposure of each point, or is empty.
Prediction to_prediction(Latent latent, const Response& response, double level,
                         IntervalOf interval = IntervalOf::observation, Vector sizes = {});

/// Without all that `PredictOptions::mean_only` leaves out.
Prediction means_of(Prediction p, const Response& response);
/// Throws if that is all there is. `what` needs more.
void require_spread(const Prediction& p, std::string_view what);

/// The likeliest class of each row of `probability`.
void add_labels(Prediction& p);

/// Of several classes, from each one's probability against the rest, one column each.
Prediction to_class_prediction(Matrix against_rest, const Response& response);

/// One for each of so many points, from those that options give. Throws for what is not the
/// model's.
Vector sizes_at(const Response& response, const Vector& trials, const Vector& exposure,
                const Inputs& x);

}  // namespace kriga
