#include "automatic/revision.hpp"

#include <algorithm>

#include "automatic/mistakes.hpp"
#include "automatic/policy.hpp"
#include "automatic/race.hpp"
#include "automatic/responses.hpp"
#include "automatic/varying_noise.hpp"

namespace kriga {
namespace {

/// A heat, and its rows as its best trial predicts them; or none where there is nothing to ask.
struct Examined {
  explicit Examined(Heat of) : heat(std::move(of)) { look(); }

  void look() {
    rows.reset();
    const Specification& specification = heat.specification;
    if (noise_candidates(specification).empty() && !looks_for_blunders(specification) &&
        !with_floor(specification))
      return;
    if (!heat.trials.empty() && heat.trials.front().rows == 0)
      heat.learner.climb(heat.trials, heat.learner.sample(), "exploring");
    if (!heat.trials.empty() && !rows.emplace(heat, heat.trials.front()).exist()) rows.reset();
  }

  /// After a change to the specification. The rivals wait for the race's last stage.
  void climb_again() {
    heat.prepare_again();
    std::vector leader{heat.trials.front()};
    leader.front().ascent.converged = false;
    if (heat.learner.data().size() <= policy::most_rows_to_revise_fully)
      heat.learner.climb(leader, heat.prepared.data, "revising");
    for (Trial& trial : heat.trials) trial.rows = 0;
    if (leader.empty()) heat.trials.erase(heat.trials.begin());
    if (!leader.empty()) heat.trials.front() = std::move(leader.front());
    look();
  }

  Heat heat;
  std::optional<LeftOutRows> rows;
};

void discount(Specification& specification, std::vector<Index> rows, const RowNamer& name_of_row) {
  std::ranges::sort(rows);
  specification.discounted.clear();
  for (const Index row : rows) specification.discounted.push_back({row, name_of_row(row)});
}

/// The search without the gross suspects takes the place of the one with them, if it finds some
/// guilty.
Examined search_without_gross_mistakes(Specification specification, const Search& search,
                                       const RowNamer& name_of_row) {
  if (!looks_for_blunders(specification)) return Examined(search(std::move(specification)));
  Examined now(search(specification));
  for (int count = 0;
       count < policy::most_new_searches && now.rows && looks_for_blunders(now.heat.specification);
       ++count) {
    const std::vector<Index> suspects = gross_suspects(now.heat, *now.rows);
    if (suspects.empty()) break;
    std::vector<Index> left_out = specification.discounted_rows();
    left_out.insert(left_out.end(), suspects.begin(), suspects.end());
    discount(specification, left_out, name_of_row);
    if (spread(specification.sound_values()) == 0) break;  // They are all that happens.
    Examined without(search(specification));
    Witnesses witnesses;
    const std::vector<Index> guilty =
        without.rows
            ? judge_rows(without.heat, *without.rows, without.rows->noise(), witnesses).mistakes
            : suspects;
    if (std::ranges::find_first_of(suspects, guilty) == suspects.end()) break;
    now = std::move(without);
  }
  return now;
}

void adopt_noise(Heat& heat, const LeftOutRows& rows, NoiseFit fit) {
  Specification& specification = heat.specification;
  specification.noise_shape = std::move(fit.shape);
  specification.levels = Vector::NullaryExpr(
      specification.noise_shape.uses(NoiseEffect::of_level) ? specification.rows.size() : 0,
      [&](Index row) { return rows.levels()[heat.prepared.merging.data_row(row)]; });
  for (Trial& trial : heat.trials) {
    Vector theta = trial.theta();
    theta[noise_position(*trial.program())] = std::sqrt(fit.variance);
    trial.ascent.z = trial.space->to_z(theta);
  }
}

/// True if that makes some row a censored one.
bool add_floor(Specification& specification, const LeftOutRows& rows) {
  const std::optional<Response> floored = with_floor(specification);
  if (!floored || rows.expected_beyond(floored->range) < policy::expected_negatives) return false;
  specification.response = *floored;
  return (specification.rows.y.array() == 0).any();
}

/// Lets the noise vary, until that makes the fit give up on some rows.
class NoiseRevision {
 public:
  /// The next noise, if it is or was uneven.
  std::optional<NoiseFit> propose(const Heat& heat, const LeftOutRows& rows) {
    const bool even = heat.specification.noise_shape.effects.empty();
    if (even) std::tie(even_trials_, even_errors_) = std::pair(heat.trials, rows.squared_errors());
    const std::vector<NoiseCandidate> candidates = noise_candidates(heat.specification);
    if (given_up_ || candidates.empty()) return std::nullopt;
    NoiseFit fit = rows.fit_noise(candidates);
    return even && fit.shape.effects.empty() ? std::nullopt : std::optional(std::move(fit));
  }

  /// Goes back to the last even noise, if it must.
  bool retreat(Heat& heat, const LeftOutRows& rows) {
    if (heat.specification.noise_shape.effects.empty() || even_trials_.empty() ||
        !gives_up(heat.specification, rows, even_errors_))
      return false;
    heat.specification.noise_shape = {};
    heat.specification.levels = {};
    heat.trials = even_trials_;
    return given_up_ = true;
  }

 private:
  std::vector<Trial> even_trials_;
  Vector even_errors_;
  bool given_up_ = false;
};

/// The noise, the mistakes and the floor in turn, until none moves. True if the tails are heavy.
bool settle_noise(Examined& now, const RowNamer& name_of_row) {
  Specification& specification = now.heat.specification;
  NoiseRevision revision;
  Witnesses witnesses;
  Verdict verdict;
  for (int round = 0; round < policy::most_revisions && now.rows; ++round, now.climb_again()) {
    const LeftOutRows& rows = *now.rows;
    if (revision.retreat(now.heat, rows)) continue;
    std::optional<NoiseFit> fit = revision.propose(now.heat, rows);
    const Vector noise = fit ? rows.noise_under(*fit) : rows.noise();
    // A shape from before the first round is only of the sample.
    const bool noise_moves =
        fit &&
        (round == 0 || fit->shape.effects.empty() != specification.noise_shape.effects.empty() ||
         spread(noise.cwiseQuotient(rows.noise()).array().log()) > policy::settled_noise_move);
    verdict = judge_rows(now.heat, rows, noise, witnesses);
    const bool same_rows = verdict.mistakes == specification.discounted_rows();
    if (same_rows && !add_floor(specification, rows) && !noise_moves) break;
    discount(specification, verdict.mistakes, name_of_row);
    if (fit) adopt_noise(now.heat, rows, std::move(*fit));
  }
  return verdict.heavy_tails;
}

/// The best kernel goes on with Student's noise, if that wins on the sample.
void try_student(Heat& heat) {
  const auto with = [&](const char* likelihood) {
    Specification specification = heat.specification;
    specification.response.likelihood = likelihood;
    Heat own(std::move(specification));
    own.enter({heat.trials.front().kernel()});
    return own;
  };
  Heat rival = with("student");
  const std::optional<Standing> theirs = rival.standing();
  const std::optional<Standing> ours = with("gaussian").standing();
  if (!theirs || !ours || !wins(*theirs, *ours) ||
      std::pow(theirs->left_out.rmse / ours->left_out.rmse, 2) > policy::student_squared_errors)
    return;
  std::vector<ExpressionPointer> others;
  for (std::size_t k = 1; k < std::min(heat.trials.size(), policy::most_trials(0)); ++k)
    others.push_back(heat.trials[k].kernel());
  rival.enter(others);
  rival.starts += heat.starts;
  heat = std::move(rival);
  race(heat);
}

}  // namespace

Heat search_and_revise(Specification specification, const Search& search,
                       const RowNamer& name_of_row) {
  Examined now = search_without_gross_mistakes(std::move(specification), search, name_of_row);
  if (settle_noise(now, name_of_row) && !now.heat.trials.empty()) try_student(now.heat);
  return std::move(now.heat);
}

}  // namespace kriga
