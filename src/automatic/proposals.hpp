// The models that are worth trying. A kind of proposal is a function in a file of its own, and a
// line in the table of proposals.cpp.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "automatic/heat.hpp"
#include "automatic/table_kernel.hpp"

namespace kriga {

struct Proposal {
  std::vector<Index> columns;  ///< Their positions in the user's table.
  ExpressionPointer kernel;    ///< Its values are starts.
  Response response = {};
  bool selective = false;  ///< Its lengths are not drawn towards each other.
};

/// These kernels, with the columns and the response of a heat.
std::vector<Proposal> proposals_in(const Heat& heat, const std::vector<ExpressionPointer>& kernels);

/// For a start on another scale of y.
Term without_size(Term term);

/// The kernel plus a slope for each of these numbers, unless the mean has them.
ExpressionPointer with_drift(const ExpressionPointer& kernel, const Roles& roles, const Heat& heat);

/// Tries proposals, each in the heat that has its columns and response, or else in a new one. A
/// proposer may call it again and again, and look at its heat's best trial in between.
using Enter = std::function<void(const std::vector<Proposal>&)>;

void propose_start(const Heat& heat, const Enter& enter);
void propose_log_scale(const Heat& heat, const Enter& enter);
void propose_detail(const Heat& heat, const Enter& enter);
void propose_coregion(const Heat& heat, const Enter& enter);
void propose_slopes(const Heat& heat, const Enter& enter);
void propose_smoothness(const Heat& heat, const Enter& enter);
void propose_variety(const Heat& heat, const Enter& enter);
void propose_place(const Heat& heat, const Enter& enter);
void propose_structure(const Heat& heat, const Enter& enter);
void propose_series(const Heat& heat, const Enter& enter);
void propose_network(const Heat& heat, const Enter& enter);
void propose_network_terms(const Heat& heat, const Enter& enter);
void propose_responses(const Heat& heat, const Enter& enter);

/// Keeps a network's best few kernels, each with the calendar's cycles that all the rows show.
void add_seasons(Heat& heat);

/// The heat that wins once every kind of proposal has been tried. The first is the model that the
/// user would expect, and holds until a rival wins against it.
Heat best_proposal(Heat first);

}  // namespace kriga
