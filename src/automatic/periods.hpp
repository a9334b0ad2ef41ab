// The periods that are worth a climb, in the units of the time column and strongest first.
#pragma once

#include <vector>

#include "automatic/heat.hpp"

namespace kriga {

std::vector<double> periods_in_data(const Heat& heat);

/// Of the cycles that are left in what a trial's kernel does not explain.
std::vector<double> periods_missed_by(const Trial& trial, const Heat& heat);

}  // namespace kriga
