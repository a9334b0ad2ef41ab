// That an input is missing may itself say something, as where a gauge fails in storms, or a house
// has no garage to describe. The rows that lack it then get an offset of their own.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/member.hpp"
#include "model/observations.hpp"

namespace kriga {

/// By column, on the modelled scale: the generalised least-squares offsets of those whose gaps
/// clearly leave `member` with residuals of one sign. `user_rows` are its data's, among `rows`.
std::map<std::string, double> find_gap_offsets(const Member& member, const Observations& rows,
                                               const std::vector<Index>& user_rows);

/// For each point, the sum of the offsets of the columns in which it is NaN.
Vector offsets_at(const std::map<std::string, double>& offsets, const Inputs& x);

}  // namespace kriga
