#pragma once

#include "assess/cross_validation.hpp"

namespace kriga {

/// Each station's rows from those of the others, at the same times and any others. Of many rows,
/// only some runs of times are taken. Nothing unless the rows are of stations.
std::optional<HeldOut> hold_out_stations(const Model& model);

}  // namespace kriga
