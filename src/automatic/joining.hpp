// Whether quantities are better modelled together: the targets of a wide table, or the labels of a
// long one.
#pragma once

#include <functional>

#include "automatic/company.hpp"

namespace kriga {

/// Fits the targets at these positions, each by itself.
using FitApart = std::function<Models(const std::vector<Index>&)>;

/// Why these rows cannot share a model with others; or nothing.
std::string obstacle_to_joining(const Recipe& recipe, const Observations& rows);

/// A model for each target, of which some or all may be one joint model, as the recipe says.
Models fit_targets(const Recipe& recipe, const std::vector<Observations>& targets,
                   const FitApart& fit_apart);

/// The model, or a mixing over one of its labels if that is the better one.
std::shared_ptr<const Model> mixed_if_better(std::shared_ptr<const Model> model);

}  // namespace kriga
