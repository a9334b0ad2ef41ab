#pragma once

#include "kriga/prediction.hpp"

namespace kriga {

/// On the modelled scale.
struct Latent {
  Vector mean;
  Vector function_variance;
  Vector observation_variance;
  Vector plug_in_variance = {};  ///< Of the function, were the hyperparameters known.
};

/// Of exp(v), where v ~ N(location, variance).
double lognormal_mean(double location, double variance);
double lognormal_sd(double location, double variance);

/// In the units of y, with nothing marked outside.
Prediction to_prediction(const Latent& latent, bool logarithmic, double level);

/// Of each observed value.
Vector negative_log_densities(const Prediction& prediction, const Vector& observed);
Vector ranked_probability_scores(const Prediction& prediction, const Vector& observed);

}  // namespace kriga
