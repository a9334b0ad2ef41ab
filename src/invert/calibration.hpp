// What the plain product of Gaussians misses, learned from the training rows.
//
// The sites are cut into compact blocks of a few, which are held out in turn. The tails come from
// the standardised errors on those blocks. The scatter and the sharing are then the ones that give
// the held-out observations the highest density at their true sites. Each departure from the plain
// model must earn a clear gain, so that data that suits the model is left alone.
#pragma once

#include "invert/sites.hpp"
#include "invert/surface.hpp"
#include "kriga/invert.hpp"

namespace kriga::inversion {

struct Calibration {
  ErrorModel errors;
  Vector scatter_variances;  ///< One a target.
};

/// The plain model, where there are too few sites to tell, or counts or limits among the rows.
Calibration calibrate(const Models& models, const Sites& sites);

}  // namespace kriga::inversion
