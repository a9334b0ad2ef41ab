// The chance that the target lies above a threshold.
#pragma once

#include <string>

#include "report/sightings.hpp"

namespace kriga::report {

/// The roundest value that about 15% to 40% of the values exceed.
double round_threshold(Vector values);
/// Of a new observation; or of the expected value, where that is what the plots show.
Vector chance_above(const Prediction& p, double threshold, const Sightings& seen);
/// What that is the chance of, such as "a new observation there would exceed 500".
std::string exceeding_words(double threshold, const Sightings& seen);
std::string threshold_text(double threshold);
/// A level line for each, over this range across.
void draw_thresholds(Plot& plot, const Range& range, const std::vector<double>& thresholds,
                     bool with_legend);

}  // namespace kriga::report
