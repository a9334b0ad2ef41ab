// From what the user said of a target to how it is modelled, and whether its rows can be so.
#pragma once

#include <string>

#include "kriga/options.hpp"
#include "model/observations.hpp"

namespace kriga {

/// With the classes that no row has left out; or, for a `likelihood` of "categorical", with each
/// number as a class.
Observations with_classes_settled(Observations rows, const std::string& likelihood);

/// With the positions of the `known` classes, after which any new ones follow. Rows that have no
/// classes of their own hold the known ones' numbers if those are numbers, and else their
/// positions.
Observations in_classes(Observations more, std::vector<std::string> known);

/// With nothing chosen from the values. Throws `UsageError` for options that cannot go together.
Response given_response(const FitOptions& options, const Observations& rows);

/// Why a row cannot be so observed, as a whole message; or nothing. It does not look at `ignored`
/// rows, which are ascending.
std::string fault_in_rows(const Response& response, const Observations& rows,
                          const std::vector<Index>& ignored = {});

/// The side on which a value is censored, by its flag or by being at an end of the range.
int side_within(const Range& range, double y, int flag);

/// Throws `DataError` where the rows could all be explained by a function without bounds: one
/// class, no events, or every row censored on one side.
void require_information(const Response& response, const Observations& rows);

}  // namespace kriga
