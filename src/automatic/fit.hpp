#pragma once

#include "automatic/revision.hpp"
#include "automatic/screening.hpp"
#include "model/model.hpp"

namespace kriga {

/// Decides which columns of `x` are inputs, for all targets; `fullest` is the one with most rows.
Screening screen(const Recipe& recipe, const Inputs& x, const Schema& all,
                 const Observations& fullest);

/// Learns one target's model on the columns that were screened, which `rows` are in.
std::shared_ptr<const Model> fit_target(const Recipe& recipe, Screening screening,
                                        Observations rows, const RowNamer& name_of_row);
/// The same on a model's own rows: from where it is, unless its choices no longer stand.
std::shared_ptr<const Model> refit_target(const Model& model, const Screening& screening,
                                          const RowNamer& name_of_row);

}  // namespace kriga
