// Each draw from a posterior is of one member, chosen by its weight.
#pragma once

#include "model/model.hpp"

namespace kriga {

/// Of f at expanded inputs, one a column.
Matrix sample_prior(const Hyperparameters& at, const Matrix& x, const SampleOptions& options);

/// In the units of y, one a row.
Matrix sample_posterior(const Model& model, const Inputs& x, const SampleOptions& options);
SampledFunctions posterior_functions(const std::shared_ptr<const Model>& model, Index count,
                                     std::uint64_t seed);

}  // namespace kriga
