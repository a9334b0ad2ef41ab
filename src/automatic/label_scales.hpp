#pragma once

#include "model/specification.hpp"

namespace kriga {

/// Gives each `coregion` that is yet to be learned its labels' relative sds as its scale, so that
/// its weights are near 1 whatever their units.
ExpressionPointer with_label_scales(const Expression& kernel, const Specification& specification);

}  // namespace kriga
