#include "automatic/varying_noise.hpp"

#include <algorithm>
#include <limits>

#include "automatic/grammar.hpp"
#include "automatic/policy.hpp"

namespace kriga {

std::vector<NoiseCandidate> noise_candidates(const Specification& specification) {
  constexpr double always = -std::numeric_limits<double>::infinity();
  const GP& gp = specification.recipe.gp;
  const Observations& rows = specification.rows;
  std::vector<NoiseCandidate> candidates;
  if (gp.noise || gp.noise_form == NoiseForm::constant || specification.likelihood().counts())
    return candidates;
  const bool asked = gp.noise_form == NoiseForm::varying;
  if (asked || (!gp.kernel && rows.size() >= policy::fewest_rows_for_noise)) {
    const Index count = std::ssize(rows.x.columns);
    const double gain = asked ? 0 : policy::least_noise_gain(count + 1, rows.size());
    candidates.push_back(
        {NoiseEffect::of_level, 0, std::min(gain, policy::least_level_gain(rows.size()))});
    for (Index j = 0; j < count; ++j)
      candidates.push_back({j, std::ssize(rows.x.columns[j].labels), gain});
  }
  if (rows.facts.y_error.hasNaN()) candidates.push_back({NoiseEffect::of_bar, 0, always});
  return candidates;
}

bool gives_up(const Specification& specification, const LeftOutRows& rows,
              const Vector& under_constant_noise) {
  if (specification.recipe.gp.noise_form == NoiseForm::varying ||
      specification.rows.facts.y_error.hasNaN())
    return false;
  return rows.sum_of_counted(rows.squared_errors()) >
         policy::varying_squared_errors * rows.sum_of_counted(under_constant_noise);
}

std::optional<Heat> with_varying_noise(Heat& heat) {
  std::vector<NoiseCandidate> candidates = noise_candidates(heat.specification);
  std::erase_if(candidates, [](const NoiseCandidate& one) { return one.source < 0; });
  if (candidates.empty()) return std::nullopt;
  const double gain =
      policy::least_noise_gain(std::ssize(candidates), heat.learner.sample()->size());
  for (NoiseCandidate& one : candidates) one.least_gain = gain;
  const auto plain = std::ranges::find_if(heat.trials, [](const Trial& trial) {
    return trial.program()->has(&Family::is_local) && !trial.program()->has(&Family::is_periodic);
  });
  if (plain == heat.trials.end()) return std::nullopt;
  const LeftOutRows rows(heat, *plain, true);
  if (!rows.exist()) return std::nullopt;
  Specification specification = heat.specification;
  specification.noise_shape = rows.fit_noise(candidates, true).shape;
  const auto effects = static_cast<double>(specification.noise_shape.effects.size());
  if (effects == 0) return std::nullopt;
  Heat rival(std::move(specification));
  rival.enter({without_values(*plain->kernel())});
  // The effects were fitted to these rows, which gains about as much as they must earn.
  if (rival.trials.empty() ||
      rival.trials.front().score() - 2 * gain * effects < heat.trials.front().score())
    return std::nullopt;
  const LeftOutRows after(rival, rival.trials.front(), true);
  if (!after.exist() || gives_up(rival.specification, after, rows.squared_errors()))
    return std::nullopt;
  rival.starts += heat.starts;
  return rival;
}

}  // namespace kriga
