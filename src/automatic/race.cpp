#include "automatic/race.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "automatic/policy.hpp"
#include "automatic/spatial_blocks.hpp"

namespace kriga {

Index next_stage(Index rows, Index last) {
  const Index grown = rows * policy::growth;
  return grown * 3 / 2 >= last ? last : grown;
}

void thin_out(std::vector<Trial>& trials, Index next_rows) {
  const double best = trials.front().score();
  const double margin = policy::trailing_margin(trials.front().rows);
  std::map<const ParameterSpace*, int> seen;
  std::erase_if(trials, [&](const Trial& trial) {
    const int place = seen[trial.space.get()]++;
    return place > 1 || best - trial.score() > (place == 0 ? margin : margin / 2);
  });
  trials.resize(std::min(trials.size(), policy::most_trials(next_rows)));
}

void add_second_chances(std::vector<Trial>& trials) {
  std::set<const ParameterSpace*> seen;
  for (const Trial& trial : std::vector(trials)) {
    if (seen.size() == policy::second_chances || !seen.insert(trial.space.get()).second) continue;
    if (std::optional<Vector> z = trial.space->reopened(trial.ascent.z)) {
      trials.emplace_back(trial).ascent.z = std::move(*z);
    }
  }
}

void race(Heat& heat) {
  const Learner& learner = heat.learner;
  std::vector<Trial>& trials = heat.trials;
  const std::vector<Index> place = find_spatial_columns(heat.specification.rows.x.columns);
  const Index total = learner.data().size();
  std::vector<std::string> notes;
  while (!trials.empty() && trials.front().rows > 0) {
    const bool approximate = std::ranges::all_of(
        trials, [&](const Trial& trial) { return learner.needs_approximation(trial); });
    const bool on_blocks = approximate && !place.empty() && !heat.specification.recipe.gp.kernel;
    const Index last = approximate ? std::min(total, policy::most_compared_rows) : total;
    if (trials.front().rows >= last) break;
    if (on_blocks && trials.front().rows > policy::rows_before_blocks) {
      trials = choose_on_blocks(learner, trials, learner.subset(last), place);
      notes.emplace_back(
          "the smoothness is the likeliest of those that do well on held-out patches of several "
          "sizes");
      break;
    }
    const Index rows = next_stage(trials.front().rows, last);
    if (!on_blocks) thin_out(trials, rows);
    if (rows == last && trials.size() == 1) break;
    if (rows <= policy::second_chance_rows) add_second_chances(trials);
    learner.climb(trials, learner.subset(rows), "comparing");
  }
  learner.finish(trials, notes);
  for (std::string& text : notes) heat.specification.notes.push_back({std::move(text)});
}

}  // namespace kriga
