// What every way into a model does with a prior and the user's arrays.
#pragma once

#include <functional>
#include <optional>

#include "kriga/gp.hpp"
#include "model/model.hpp"

namespace kriga {

void check_noise(std::optional<double> noise);
void check_options(const GP& gp, const FitOptions& options);

/// The prior's kernel, or Matérn 5/2 on the numbers times a `category` for each column of labels.
Kernel kernel_or_default(const GP& gp, const Inputs& x);

/// A posterior of one model a target, made in parallel unless they call a user's function.
/// An error says which of several targets it is about.
Posterior for_each_target(const GP& gp, std::vector<Observations> targets,
                          const std::function<std::shared_ptr<const Model>(Observations)>& make);

bool holds_function(const Kernel& kernel);

}  // namespace kriga
