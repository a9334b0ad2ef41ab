#include "learn/starts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "learn/periodogram.hpp"

namespace kriga {
namespace {

/// For each learned period, by its position in θ, the values worth trying, likeliest first.
using PeriodChoices = std::map<Index, std::vector<double>>;

PeriodChoices period_choices(const Learner& learner, const ParameterSpace& space, bool trust) {
  const Program& program = *space.program();
  PeriodChoices choices;
  std::map<Index, std::size_t> taken;  // Two cycles on one column start from different peaks.
  for (Index p = 0; p < program.parameter_count(); ++p) {
    const Parameter& parameter = program.parameters[p];
    if (parameter.keyword->role != Keyword::Role::period || !space.wanted()[p]) continue;
    if (parameter.given && trust) continue;
    const Axis& axis = program.leaves[parameter.leaf].axes[parameter.axes.front()];
    const std::size_t skipped = taken[axis.column]++;
    const Vector along = axis.warp.apply(learner.data().x.col(axis.column), axis.name);
    const std::vector<Peak> peaks = find_peaks(along, learner.scales().residual, skipped + 3);
    for (std::size_t k = skipped; k < peaks.size(); ++k) {
      choices[p].push_back(peaks[k].period);
      // The strongest line may be the first overtone.
      if (k == skipped) choices[p].push_back(2 * peaks[k].period);
    }
  }
  return choices;
}

}  // namespace

std::vector<Trial> starting_points(const Learner& learner, std::shared_ptr<const Program> program,
                                   std::optional<int> count, bool selective) {
  const std::shared_ptr<const ParameterSpace> space =
      learner.space_of(std::move(program), selective);
  const PeriodChoices periods = period_choices(learner, *space, count == 1);
  std::vector<Trial> trials;
  const auto add = [&](const Start& start, std::size_t choice, bool replace_given) {
    Vector theta = space->starting_values(start);
    for (const auto& [p, values] : periods) {
      if (replace_given || !space->program()->parameters[p].given) {
        theta[p] = values[std::min(choice, values.size() - 1)];
      }
    }
    const Vector z = space->to_z(theta);
    if (std::ranges::none_of(trials, [&](const Trial& other) { return other.ascent.z == z; })) {
      trials.push_back({.space = space, .ascent = {.z = z, .at = {}}});
    }
  };
  add({}, 0, false);
  if (count == 1) return trials;
  for (const double log_length : {0.0, -1.5, -3.0}) {
    add({.trust_formula = false, .log_length = log_length}, 0, false);
  }
  for (std::size_t choice = 0; choice < 4 && !periods.empty(); ++choice) {
    add({.trust_formula = false}, choice, true);
  }
  // Any more fill the plane of length and noise evenly.
  for (int k = 1; std::ssize(trials) < count.value_or(0) && k <= *count; ++k) {
    add({.trust_formula = false,
         .log_length = 1.5 - 6 * std::fmod(k * 0.7548776662, 1),
         .log_noise = -5 * std::fmod(k * 0.5698402910, 1)},
        k % 4, true);
  }
  if (count) trials.resize(std::min<std::size_t>(trials.size(), *count));
  return trials;
}

}  // namespace kriga
