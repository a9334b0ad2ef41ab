#include "automatic/revision.hpp"

#include <algorithm>

#include "automatic/left_out.hpp"
#include "automatic/policy.hpp"
#include "automatic/race.hpp"
#include "automatic/responses.hpp"
#include "automatic/varying_noise.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// The user's rows that these rows of the data stand for.
std::vector<Discounted> named(const std::vector<Index>& found, const Heat& heat,
                              const RowNamer& name_of_row) {
  const std::vector<Index>& positions = heat.prepared.merging.position;
  std::vector<Discounted> all;
  for (Index row = 0; row < heat.specification.rows.size() && !found.empty(); ++row) {
    if (!std::ranges::binary_search(found, positions.empty() ? row : positions[row])) continue;
    all.push_back({row, name_of_row(row)});
  }
  return all;
}

/// What one look at the rows finds.
struct Findings {
  NoiseFit noise;
  bool noise_moved = false;
  std::vector<Index> blunders = {};
  bool misled = false;  ///< By blunders that were still counted.
  bool heavy_tails = false;
};

Findings examine(const Heat& heat, const LeftOutRows& rows, bool may_vary, Witnesses& witnesses) {
  const Specification& specification = heat.specification;
  const Dataset& data = *heat.prepared.data;
  Findings found;
  if (specification.likelihood().counts()) {
    found.blunders = rows.impossible_counts(policy::blunder_count_chance);
    found.misled =
        std::ranges::any_of(found.blunders, [&](Index row) { return data.weight_of(row) > 0; });
    return found;
  }
  Vector noise = rows.noise();
  if (const auto candidates = noise_candidates(specification); may_vary && !candidates.empty())
    found.noise = rows.fit_noise(candidates);
  if (!found.noise.shape.effects.empty() || !specification.noise_shape.effects.empty()) {
    noise = rows.noise_under(found.noise);
    found.noise_moved =
        specification.noise_shape.effects.empty() || found.noise.shape.effects.empty() ||
        spread(noise.cwiseQuotient(rows.noise()).array().log()) > policy::settled_noise_move;
  }
  if (!looks_for_blunders(specification)) return found;

  const Misses misses = rows.misses(noise);
  const Scale scale(specification.response);
  Testimony testimony{Vector(data.size()), Vector(data.size()), {}};
  for (Index i = 0; i < data.size(); ++i) {
    testimony.value[i] = specification.rows.y[rows.user_row(i)];
    testimony.gap[i] = testimony.value[i] - scale.inverse(rows.levels()[i]);
    if (data.weight_of(i) == 0) testimony.discounted.push_back(i);
  }
  Tails tails = fit_tails(misses.standardised);
  if (!specification.noise_shape.effects.empty())
    tails.scale = std::max(tails.scale, policy::least_fitted_error_scale);
  found.blunders = witnesses.blunders(find_strays(misses, tails, robust_spread(data.y)), testimony,
                                      std::bind_front(&LeftOutRows::nearest, &rows));
  Vector squares = misses.gap.cwiseAbs2();
  if (data.weight.size() > 0) squares = (data.weight.array() > 0).select(squares, 0);
  found.misled = squares(found.blunders).sum() > policy::misleading_share * squares.sum();
  found.heavy_tails = tails.degrees <= policy::heavy_degrees && misses.noise_share.mean() > 0.5 &&
                      data.size() >= policy::fewest_rows_for_tails;
  return found;
}

void adopt_noise(Heat& heat, const LeftOutRows& rows, NoiseFit fit) {
  Specification& specification = heat.specification;
  if (fit.shape.effects.empty() && specification.noise_shape.effects.empty()) return;
  const std::vector<Index>& positions = heat.prepared.merging.position;
  specification.noise_shape = std::move(fit.shape);
  specification.levels = {};
  if (specification.noise_shape.uses(NoiseEffect::of_level)) {
    specification.levels = positions.empty() ? rows.levels() : Vector(rows.levels()(positions));
  }
  for (Trial& trial : heat.trials) {
    Vector theta = trial.theta();
    theta[noise_position(*trial.program())] = std::sqrt(fit.variance);
    trial.ascent.z = trial.space->to_z(theta);
  }
}

bool has_questions(const Heat& heat) {
  const Specification& specification = heat.specification;
  return !heat.trials.empty() && (!noise_candidates(specification).empty() ||
                                  looks_for_blunders(specification) || with_floor(specification));
}

/// True if that makes some row a censored one.
bool add_floor(Specification& specification, const LeftOutRows& rows) {
  const std::optional<Response> floored = with_floor(specification);
  if (!floored || rows.expected_beyond(floored->range) < policy::expected_negatives) return false;
  specification.response = *floored;
  return (specification.rows.y.array() == 0).any();
}

/// Rivals that cannot be climbed again would be weighed by the scores of another model.
void climb_again(Heat& heat) {
  heat.prepare_again();
  const bool few = heat.learner.data().size() <= policy::most_rows_to_revise_fully;
  heat.trials.resize(std::min(heat.trials.size(), few ? policy::revised_trials : 1));
  heat.trials.front().ascent.converged = false;
  if (few) heat.learner.climb(heat.trials, heat.prepared.data, "revising");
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
  rival.starts += heat.starts;
  heat = std::move(rival);
  race(heat);
}

}  // namespace

bool looks_for_blunders(const Specification& specification) {
  const bool single_trials = !specification.response.classes.empty();
  return chooses_likelihood(specification.recipe) && !single_trials &&
         specification.rows.size() >= policy::fewest_rows_for_blunders;
}

Heat search_and_revise(Specification specification, const Search& search,
                       const RowNamer& name_of_row) {
  Heat heat = search(specification);
  Witnesses witnesses;
  bool heavy_tails = false;
  bool may_vary = true;
  std::vector<Trial> steady_trials;  // With their errors: the last under a constant noise.
  Vector steady_errors;
  for (int round = 0; round < policy::most_revisions && has_questions(heat); ++round) {
    if (heat.trials.front().rows == 0)
      heat.learner.climb(heat.trials, heat.learner.sample(), "exploring");
    if (heat.trials.empty()) break;
    const LeftOutRows rows(heat, heat.trials.front());
    if (!rows.exist()) break;
    if (heat.specification.noise_shape.effects.empty()) {
      steady_trials = heat.trials;
      steady_errors = rows.squared_errors();
    } else if (!steady_trials.empty() && gives_up(heat, rows.squared_errors(), steady_errors)) {
      may_vary = false;
      heat.specification.noise_shape = {};
      heat.specification.levels = {};
      heat.trials = steady_trials;
      climb_again(heat);
      continue;
    }

    Findings found = examine(heat, rows, may_vary, witnesses);
    const std::vector<Index> earlier = heat.specification.discounted_rows();
    specification.discounted = named(found.blunders, heat, name_of_row);
    const std::vector<Index> discounted = specification.discounted_rows();
    // A row that comes back may be one that the response rules out.
    if (found.misled ||
        !fault_in_rows(heat.specification.response, specification.rows, discounted).empty()) {
      heat = search(specification);
      steady_trials.clear();
      continue;
    }
    heavy_tails = found.heavy_tails;
    const bool censors = discounted == earlier && add_floor(heat.specification, rows);
    const bool first_shape = round == 0 && !found.noise.shape.effects.empty();
    if (discounted == earlier && !found.noise_moved && !first_shape && !censors) break;
    heat.specification.discounted = specification.discounted;
    adopt_noise(heat, rows, std::move(found.noise));
    climb_again(heat);
  }
  if (heavy_tails && !heat.trials.empty()) try_student(heat);
  return heat;
}

}  // namespace kriga
