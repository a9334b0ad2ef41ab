#pragma once

#include "model/model.hpp"

namespace kriga {

/// Each fold is predicted by a fit of its own, with the options and the columns of this one.
CrossValidation cross_validate_refitting(const Model& model, const CvOptions& options);

}  // namespace kriga
