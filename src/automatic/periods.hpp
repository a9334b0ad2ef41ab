// The periods that are worth a climb, in the units of the time column and strongest first. On
// dates, one that equals an entry of `calendar_periods` is exact, and is not to be learned.
#pragma once

#include <vector>

#include "automatic/heat.hpp"

namespace kriga {

/// Whether the time column is of plain numbers that are years.
bool is_in_years(const Heat& heat);

/// Those of the day, the week and the year that the span and the step of a column of dates or years
/// can show.
std::vector<double> periods_of_calendar(const Heat& heat);

/// Those of the spectrum's prominent peaks.
std::vector<double> prominent_periods_in_data(const Heat& heat);
/// The same, and then those of the calendar.
std::vector<double> periods_in_data(const Heat& heat);

/// Of the cycles that are left in what a trial's kernel does not explain.
std::vector<double> periods_missed_by(const Trial& trial, const Heat& heat);

}  // namespace kriga
