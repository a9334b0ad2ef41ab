#pragma once

#include "model/model.hpp"

namespace kriga {

/// At the model's hyperparameters, with the mean's coefficients estimated anew for each fold.
CrossValidation cross_validate(const Model& model, const CvOptions& options);

}  // namespace kriga
