// Slopes that no solver has in closed form, by differences over a small part of the rows' spacing.
// They are in the shape of `Gradient::mean`.
#pragma once

#include "model/model.hpp"

namespace kriga {

/// Of `Prediction::sd_f`.
Matrix sd_gradient_of(const Model& model, const Inputs& x);
/// Of each function. Where the kernel is too rough it is as `gradient_of`: an error, or if the fit
/// chose the kernel, the rise over the column's usual step.
std::vector<Matrix> gradients_of(const Model& model, const SampledFunctions& functions,
                                 const Inputs& x);

}  // namespace kriga
