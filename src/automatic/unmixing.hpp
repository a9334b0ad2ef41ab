// Learns a mixing (kernel/mixing.hpp): its directions from the quantities' covariance,
// and each process by the automatic fit of one target.
#pragma once

#include "model/model.hpp"

namespace kriga {

/// Whether enough sites of a long table have every label, and no cell has two rows.
bool can_unmix(const Inputs& x, Index label);

/// The model of these rows, which must suit `can_unmix` and be plain measurements on the scale of
/// their response. Of the specification, all that speaks of a kernel is replaced. The first `width`
/// columns are the processes' inputs, but for the label. Null where the mixed solver cannot take
/// them.
std::shared_ptr<const Model> fit_mixing(Specification specification, Index label, Index width);

}  // namespace kriga
