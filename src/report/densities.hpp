#pragma once

#include <string>
#include <vector>

#include "kriga/invert.hpp"

namespace kriga::report {

/// So many rows' densities make a page of under 2 MB.
constexpr Index most_densities = 12;

/// What was learned of the errors, in a sentence.
std::string errors_in_words(const ErrorModel& errors);

/// One self-contained HTML page, with a figure for each row that has a density and a title.
std::string inversion_page(const Inversion& inversion, const std::vector<std::string>& titles,
                           double level);

}  // namespace kriga::report
