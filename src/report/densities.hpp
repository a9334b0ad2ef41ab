#pragma once

#include <string>
#include <vector>

#include "kriga/invert.hpp"
#include "kriga/provenance.hpp"

namespace kriga::report {

struct DensityCaption {
  std::string title;
  std::string region;  ///< Its intervals, in words; may be empty.
};

/// So many rows' densities make a page of under 2 MB.
constexpr Index most_densities = 12;

/// What was learned of the errors, in a sentence. `responses` are the targets', or none for a
/// curve.
std::string errors_in_words(const ErrorModel& errors, const std::vector<Response>& responses);

/// One self-contained HTML page, with a figure for each row that has a density and a title.
std::string inversion_page(const Inversion& inversion, const std::vector<DensityCaption>& captions,
                           double level, const std::vector<Response>& responses,
                           const Provenance& provenance, const std::string& given_title);

}  // namespace kriga::report
