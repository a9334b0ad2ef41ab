// The page on an experiment: its best runs, how it got there, and what is to be run next.
#pragma once

#include <optional>
#include <string>

#include "design/campaign.hpp"

namespace kriga::report {

struct Experiment {
  const design::Campaign& campaign;
  const std::vector<Factor>& space;  ///< As the user gave it; may be empty.
  const Suggestion& next;
  const std::optional<Posterior>& model;  ///< Of the finished runs, if they are enough for one.

  /// Those that have a goal.
  std::vector<const design::Outcome*> aims() const;
  /// What the model says of the next runs.
  std::optional<Prediction> forecast(const design::Outcome& outcome) const;
};

/// In the user's own sign, and NaN where a run has none.
inline Vector results_of(const design::Outcome& outcome) {
  return (outcome.goal == Goal::min ? -1 : 1) * outcome.results;
}

/// Each goal's results in the order of the runs, with the best so far.
std::string progress_section(const Experiment& experiment);
/// Each pair of goals, with their front.
std::string trade_offs_section(const Experiment& experiment);
/// Where the runs lie along each input, with the results of the first goal.
std::string settings_section(const Experiment& experiment);

std::string experiment_page(const Experiment& experiment, const std::string& title);

}  // namespace kriga::report
