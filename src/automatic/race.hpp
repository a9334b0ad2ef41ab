// From a sample to all rows: the trials climb again on ever more, and those that trail drop out.
#pragma once

#include "automatic/heat.hpp"

namespace kriga {

/// Leaves the trials that lasted, best first. An exact solver's last stage is left for later, so
/// that it is run only once, under the noise as it is revised.
void race(Heat& heat);
void run_last_stage(Heat& heat);
/// Whether a heat's kernels are meant to be averaged, and not just to find the best.
bool is_averaged(const Heat& heat);

/// Two or three numbers, of which none is a date.
bool is_field(const std::vector<Column>& columns);
/// The rows of the stage after one of `rows`. One that would be nearly the last is the last.
Index next_stage(Index rows, Index last, bool large = false);
/// Of trials that come best first, keeps what more rows might yet put first: a kernel's best within
/// the margin, and its second optimum within half of that. One with more terms than the leader
/// would crowd out those that differ in smoothness, which a sample shows least well. But where they
/// will be averaged it is variety that counts, and more terms gain most from more rows.
void thin_out(std::vector<Trial>& trials, Index next_rows, bool dense_field, bool averaged);
/// An effect too small for few rows goes into the noise and its length grows without end, from
/// where no gradient leads back. So the leaders also start again with every input in play.
void add_second_chances(std::vector<Trial>& trials, Index next_rows);

}  // namespace kriga
