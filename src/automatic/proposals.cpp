#include "automatic/proposals.hpp"

#include <array>
#include <map>

namespace kriga {
namespace {

/// Each in turn is asked about every heat that those before it have made.
constexpr std::array proposers = {propose_smoothness, propose_log_scale, propose_series};

std::size_t heat_for(const Proposal& proposal, std::deque<Heat>& heats) {
  for (std::size_t k = 0; k < heats.size(); ++k) {
    const Specification& known = heats[k].specification;
    if (known.schema.positions == proposal.columns && known.transform == proposal.scale) return k;
  }
  Specification rival = in_columns(heats.front().specification, proposal.columns);
  rival.transform = proposal.scale;
  heats.emplace_back(std::move(rival));
  return heats.size() - 1;
}

}  // namespace

std::vector<Proposal> proposals_in(const Heat& heat,
                                   const std::vector<ExpressionPointer>& kernels) {
  std::vector<Proposal> proposals;
  for (const ExpressionPointer& kernel : kernels) {
    proposals.push_back(
        {heat.specification.schema.positions, kernel, heat.specification.transform});
  }
  return proposals;
}

std::deque<Heat> try_proposals(Heat first) {
  std::deque<Heat> heats;  // A heat stays where it is while others are added.
  heats.push_back(std::move(first));
  const Enter enter = [&](const std::vector<Proposal>& proposals) {
    std::map<std::size_t, std::vector<ExpressionPointer>> by_heat;
    for (const Proposal& one : proposals) by_heat[heat_for(one, heats)].push_back(one.kernel);
    for (const auto& [k, kernels] : by_heat) heats[k].enter(kernels);
  };
  for (const auto propose : proposers) {
    for (std::size_t k = 0, made = heats.size(); k < made; ++k) propose(heats[k], enter);
  }
  return heats;
}

}  // namespace kriga
