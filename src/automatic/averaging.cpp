#include "automatic/averaging.hpp"

#include <algorithm>
#include <cmath>

#include "automatic/policy.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

std::vector<double> tempered_odds(const Learner& learner, const std::vector<Trial>& trials) {
  std::vector<double> odds(trials.size());
  odds.front() = 1;
  if (trials.size() == 1) return odds;
  const auto held_out = [&](const Trial& trial) {
    return learner.criterion(trial).cavities(trial.ascent.z).mean;
  };
  // A kernel that is much worse is far from the best for that reason alone.
  const double widest =
      policy::farthest_kernel * std::sqrt(static_cast<double>(learner.data().size()));
  Vector best;
  const bool is_map =
      learner.data().x.cols() <= 3 && !trials.front().program()->has(&Family::compares_labels);
  const double temperature = is_map ? policy::map_temperature : policy::table_temperature;
  for (std::size_t k = 1; k < trials.size(); ++k) {
    const auto odds_at = [&](double distance) {
      const double own = std::exp(std::min(trials[k].score() - trials.front().score(), 0.0) /
                                  std::max(1.0, temperature * distance));
      return own > policy::least_table_weight ? own : 0;
    };
    if (odds_at(widest) == 0) continue;
    if (best.size() == 0) best = held_out(trials.front());
    if (best.size() == 0) break;
    const double error = robust_spread(learner.data().y - best);
    const Vector other = held_out(trials[k]);
    if (other.size() > 0) odds[k] = odds_at(std::fmin((other - best).norm() / error, widest));
  }
  return odds;
}

}  // namespace kriga
