// From a sample to all rows: the trials climb again on ever more, and those that trail drop out.
#pragma once

#include "automatic/heat.hpp"

namespace kriga {

/// Leaves the trials that lasted, best first.
void race(Heat& heat);

/// Two or three numbers, of which none is a date.
bool is_field(const std::vector<Column>& columns);
/// The rows of the stage after one of `rows`. One that would be nearly the last is the last.
Index next_stage(Index rows, Index last, bool approximate = false);
/// Of trials that come best first, keeps what more rows might yet put first: a kernel's best within
/// the margin, and its second optimum within half of that. One with more terms than the leader
/// would cost more, and crowd out those that differ in smoothness, which a sample shows least well.
void thin_out(std::vector<Trial>& trials, Index next_rows, bool dense_field);
/// An effect too small for few rows goes into the noise and its length grows without end, from
/// where no gradient leads back. So the leaders also start again with every input in play.
void add_second_chances(std::vector<Trial>& trials);

}  // namespace kriga
