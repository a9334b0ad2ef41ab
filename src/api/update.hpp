#pragma once

#include "model/model.hpp"

namespace kriga {

/// Each target's model with more rows, at the same hyperparameters. Where the rows show that a
/// choice of the fit cannot stand (a column that it set aside matters, or the scale or the
/// likelihood cannot take a value), the fit is done again on all of them.
std::vector<std::shared_ptr<const Model>> update_models(
    const std::vector<std::shared_ptr<const Model>>& models, const Inputs& x, const Targets& y,
    const RowFacts& facts);

/// Each target's model, learned again on its rows. Those that share one are fitted anew.
std::vector<std::shared_ptr<const Model>> refit_models(
    const std::vector<std::shared_ptr<const Model>>& models);

/// The model of `next`, which is `earlier` with more rows or fewer. The solver is chosen for them.
std::shared_ptr<const Model> conditioned_after(const Model& earlier, Specification next,
                                               Prepared prepared);

}  // namespace kriga
