// The likelihoods and scales that a target's values suggest. Nothing here needs a fit.
#pragma once

#include <optional>
#include <vector>

#include "model/specification.hpp"

namespace kriga {

/// What the user said; and where that is nothing, what any statistician would start with: two
/// classes for 0 and 1, and for common zeros counts, or else a root that is censored there.
Response expected_response(const Specification& specification);

/// Counts whose predicted rate goes on as a straight line beyond those of these rows.
Response events_response(std::string likelihood, const Observations& rows);

/// For values of one sign that span a wide ratio. It goes straight beyond them, as far as 0.
std::optional<Response> logarithm_for(const Specification& specification);

/// The others that may suit, beside the expected one and that logarithm.
std::vector<Response> other_responses(const Specification& specification);

/// The specification's own, but kept to the one sign that all values have; or nothing.
std::optional<Response> with_floor(const Specification& specification);

/// Whether the user has left the likelihood to the fit.
bool chooses_likelihood(const Recipe& recipe);

/// Such as "the log scale" or "Poisson counts".
std::string name_of(const Response& response);

}  // namespace kriga
