// Effects that the user knows to be monotone. The members are learned and conditioned without that.
// Then one shift is added to them all: the least that makes their mean monotone (see shift.hpp),
// and y's expected value with it. Their variances stay.
#pragma once

#include <memory>
#include <vector>

#include "model/specification.hpp"
#include "solver/shift.hpp"

namespace kriga {

class Model;

inline bool has_monotone_effects(const FitOptions& options) {
  return options.increasing.size() + options.decreasing.size() > 0;
}

/// Null where the mean is monotone as it stands.
std::shared_ptr<const Shift> find_monotone_shift(const Model& model);

/// The model's notes, with a warning for each effect that its rows clearly contradict.
std::vector<Note> notes_with_contradictions(const Model& model);

}  // namespace kriga
