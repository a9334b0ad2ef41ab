// The predictive distribution: on the modelled scale, a mixture of one normal for each member.
#pragma once

#include "kriga/prediction.hpp"

namespace kriga {

/// On the modelled scale, one row a point and one column a member.
struct Latent {
  Vector weights;
  Matrix mean;
  Matrix function_variance;
  Matrix observation_variance;
};

/// The mean of each row's mixture, and its variance where its parts have these.
Vector mixed_mean(const Vector& weights, const Matrix& means);
Vector mixed_variance(const Vector& weights, const Matrix& means, const Matrix& variances);

/// In the units of y, with nothing marked outside.
Prediction to_prediction(Latent latent, Transform transform, double level);

/// Of each observed value.
Vector ranked_probability_scores(const Prediction& prediction, const Vector& observed);

}  // namespace kriga
