#pragma once

#include "model/model.hpp"

namespace kriga {

/// ∂f/∂x with its sd. Users' functions are differentiated by central differences; all else exactly.
/// It is 0 along numbers that the model takes as labels.
Gradient gradient_of(const Model& model, const Inputs& x);

}  // namespace kriga
