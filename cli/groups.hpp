// The groups of points that `predict` averages or adds up.
#pragma once

#include <string>
#include <vector>

#include "points.hpp"

namespace kriga::cli {

/// Results with a row for each group. `by` numbers the groups of the points, from 0.
using ComputeGroups = std::function<std::vector<ResultColumn>(
    const Inputs& x, const RowFacts& facts, const std::vector<Index>& by)>;

/// Writes a row for each group, as they first appear. Each of `names` is a column of the points,
/// or year(COL), month(COL) or day(COL); with none, there is one group. A name that is none of
/// these is an error, which lists the columns and the `others`.
void write_groups(Invocation& invocation, const std::string& path, Points& points,
                  const std::vector<std::string>& names, const std::vector<std::string>& others,
                  const ComputeGroups& compute);

}  // namespace kriga::cli
