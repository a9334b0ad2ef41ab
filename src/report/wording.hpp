// Names, values and rows, in the words of someone who knows the data and not the method.
#pragma once

#include <string>
#include <vector>

#include "data/place.hpp"
#include "kriga/posterior.hpp"

namespace kriga::report {

/// "a, b and c", or past `most`, "a, b and 7 more".
std::string listed(std::vector<std::string> names, std::size_t most = 6);
/// "1 site", "1,200 sites".
std::string count_of(Index count, std::string_view noun);
std::string percent(double share);

/// As the table has it: a label, a date, or a number of up to so many digits.
std::string value_text(const Column& column, double value, int digits = 7);
/// An amount of the target, with its unit if the table gave one.
std::string amount_text(const Posterior& model, double value);
std::string location_text(const Inputs& x, const Place& place, Index row);

/// The row's cell in the column that names the rows, or empty.
std::string identifier_of(const Posterior& model, Index row);
/// Of one of the report's `worst_rows`; or −1.
Index row_of(const Posterior& model, const Misfit& misfit);

/// Such as "log", "mirrored square-root" or "probit"; empty where the function is in the units of
/// y.
std::string scale_words(const Response& response);
/// The share of the target's variance that held-out predictions account for, or 0.
double explained_share(const Validation& held_out);
/// Of a model that does not beat the baseline: "did no better than the plain average", or that the
/// gain is within chance.
std::string shortfall_words(const Validation& held_out);

}  // namespace kriga::report
