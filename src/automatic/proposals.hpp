// The models that are worth trying. A kind of proposal is a function in a file of its own, and a
// line in the table of proposals.cpp.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "automatic/heat.hpp"

namespace kriga {

struct Proposal {
  std::vector<Index> columns;  ///< Their positions in the user's table.
  ExpressionPointer kernel;    ///< Its values are starts.
  Transform scale = Transform::none;
};

/// These kernels, with the columns and the scale of a heat.
std::vector<Proposal> proposals_in(const Heat& heat, const std::vector<ExpressionPointer>& kernels);

/// Tries proposals, each in the heat that has its columns and scale, or else in a new one. A
/// proposer may call it again and again, and look at its heat's best trial in between.
using Enter = std::function<void(const std::vector<Proposal>&)>;

void propose_smoothness(const Heat& heat, const Enter& enter);
void propose_log_scale(const Heat& heat, const Enter& enter);
void propose_series(const Heat& heat, const Enter& enter);

/// The first heat and its rivals, with every kind of proposal tried on each.
std::deque<Heat> try_proposals(Heat first);

}  // namespace kriga
