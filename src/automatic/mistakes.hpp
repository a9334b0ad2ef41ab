// The rules of blunders.hpp, put to a heat's rows. Each list is of the user's rows, and ascends.
#pragma once

#include "automatic/left_out.hpp"

namespace kriga {

bool looks_for_blunders(const Specification& specification);

/// Rows that still count, and are so far out that the model may have been bent to take them in.
/// Only a model that never saw them can judge them.
std::vector<Index> gross_suspects(const Heat& heat, const LeftOutRows& rows);

struct Verdict {
  std::vector<Index> mistakes = {};
  bool heavy_tails = false;  ///< Of the other rows' noise.
};

/// Under these noise variances. A discounted row that the response rules out stays a mistake.
Verdict judge_rows(const Heat& heat, const LeftOutRows& rows, const Vector& noise,
                   Witnesses& witnesses);

}  // namespace kriga
