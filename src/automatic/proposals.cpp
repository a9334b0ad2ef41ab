#include "automatic/proposals.hpp"

#include <fmt/format.h>

#include <map>

#include "automatic/policy.hpp"
#include "automatic/responses.hpp"
#include "automatic/varying_noise.hpp"

namespace kriga {
namespace {

using Proposers = std::vector<void (*)(const Heat&, const Enter&)>;

struct Rounds {
  Proposers opening;  ///< Each in turn is asked about every heat that those before it have made.
  Proposers renewal;  ///< These go on with the heat that wins, unless they have seen it already.
  Proposers closing;  ///< These vary the winner's best kernel, and the others go.
};

Rounds rounds_for(const Heat& heat) {
  if (heat.is_network()) return {{propose_network}, {propose_network_terms, propose_coregion}, {}};
  if (heat.is_series()) {
    return {{propose_structure, propose_start, propose_log_scale, propose_detail,
             propose_smoothness, propose_series},
            {propose_smoothness, propose_series, propose_coregion},
            {}};
  }
  return {{propose_start, propose_log_scale, propose_detail},
          {propose_coregion, propose_slopes},
          {propose_smoothness, propose_variety, propose_place}};
}

class Contest {
 public:
  explicit Contest(Heat first) { heats_.push_back(std::move(first)); }

  void enter(const std::vector<Proposal>& proposals) {
    std::map<std::pair<std::size_t, bool>, std::vector<ExpressionPointer>> by_heat;
    for (const Proposal& one : proposals)
      by_heat[{heat_for(one), one.selective}].push_back(one.kernel);
    for (const auto& [key, kernels] : by_heat) heats_[key.first].enter(kernels, key.second);
  }

  /// Sets the heats that are new against the leader. True if one of them has taken its place.
  bool judge() {
    const std::size_t before = leader_;
    const bool is_series = leader().is_series() && !has_limits(leader().specification.rows.facts);
    if (judged_ == 1 && heats_.size() > 1) holder_ = heats_.front().standing();
    for (; holder_ && judged_ < heats_.size(); ++judged_) {
      std::optional<Standing> rival = heats_[judged_].standing();
      if (!rival) continue;
      rival->score += favor_of(heats_[judged_], is_series);
      if (!prevails(*rival, is_series)) continue;
      const Response holding = leader().specification.response;
      leader_ = judged_;
      if (const Response& response = leader().specification.response;
          response != heats_.front().specification.response) {
        std::string text = fmt::format(
            "{} {} the rows better than {}", name_of(response),
            likelihood_named(response.likelihood).counts() ? "suit" : "suits", name_of(holding));
        if (rival->left_out.nll < holder_->left_out.nll - 0.001) {
          text += fmt::format(" (held-out NLL {:.3f} against {:.3f})", rival->left_out.nll,
                              holder_->left_out.nll);
        }
        leader().specification.notes.push_back({std::move(text)});
      }
      holder_ = std::move(rival);
    }
    return leader_ != before;
  }

  const std::deque<Heat>& heats() const { return heats_; }
  Heat& leader() { return heats_[leader_]; }

 private:
  std::size_t heat_for(const Proposal& proposal) {
    for (std::size_t k = 0; k < heats_.size(); ++k) {
      const Specification& known = heats_[k].specification;
      if (known.schema.positions == proposal.columns && known.response == proposal.response)
        return k;
    }
    Specification rival = in_columns(heats_.front().specification, proposal.columns);
    rival.response = proposal.response;
    heats_.emplace_back(std::move(rival));
    return heats_.size() - 1;
  }

  /// From the user's columns, or from plain measurements on y's own scale to another scale.
  bool departs(const Specification& rival) const {
    const Specification& first = heats_.front().specification;
    return rival.schema.positions != first.schema.positions ||
           (first.response.transform == Transform::none && !first.likelihood().counts() &&
            rival.response.transform != Transform::none);
  }

  bool prevails(const Standing& rival, bool is_series) const {
    const double lead = rival.score - holder_->score;
    const Heat& first = heats_.front();
    const bool decisive = is_series && !first.runs_in_time() &&
                          std::abs(lead) > policy::decisive_lead(first.learner.sample()->size());
    return decisive ? lead > 0 : wins(rival, *holder_);
  }

  /// The log of a rival's prior odds.
  double favor_of(const Heat& rival, bool is_series) const {
    if (!departs(rival.specification)) return 0;
    if (!rival.runs_in_time() || !rival.trials.front().space->is_structural())
      return -policy::departure_penalty(is_series);
    return rival.specification.response.transform == Transform::sqrt
               ? policy::root_favor(rival.learner.data().size())
               : 0;
  }

  std::deque<Heat> heats_;  // A heat stays where it is while others are added.
  std::size_t leader_ = 0;
  std::size_t judged_ = 1;
  std::optional<Standing> holder_;
};

}  // namespace

std::vector<Proposal> proposals_in(const Heat& heat,
                                   const std::vector<ExpressionPointer>& kernels) {
  std::vector<Proposal> proposals;
  for (const ExpressionPointer& kernel : kernels) {
    proposals.push_back({heat.specification.schema.positions, kernel, heat.specification.response});
  }
  return proposals;
}

Term without_size(Term term) {
  term.settings.erase("sd");
  return term;
}

Heat best_proposal(Heat first) {
  const Rounds rounds = rounds_for(first);
  Contest contest(std::move(first));
  const Enter enter = [&](const std::vector<Proposal>& proposals) { contest.enter(proposals); };
  for (const auto propose : rounds.opening) {
    for (std::size_t k = 0, made = contest.heats().size(); k < made; ++k) {
      const Heat& heat = contest.heats()[k];
      if (!heat.is_settled() || propose == propose_log_scale) propose(heat, enter);
    }
  }
  const bool other_scale = contest.judge();
  propose_responses(contest.leader(), enter);
  const bool other_response = contest.judge();
  std::optional<Heat> noisier = with_varying_noise(contest.leader());
  if (noisier) contest.leader() = std::move(*noisier);
  if (other_scale || other_response || noisier) propose_structure(contest.leader(), enter);
  for (const auto propose : rounds.renewal) {
    if (contest.leader().is_settled()) break;
    if (other_response || noisier || std::ranges::count(rounds.opening, propose) == 0)
      propose(contest.leader(), enter);
  }
  if (!rounds.closing.empty()) contest.leader().keep_best_kernel();
  for (const auto propose : rounds.closing) propose(contest.leader(), enter);
  if (contest.leader().is_network()) add_seasons(contest.leader());
  return std::move(contest.leader());
}

}  // namespace kriga
