// What `suggest` was given, checked and put in one form.
#pragma once

#include <array>
#include <optional>

#include "design/space.hpp"

namespace kriga::design {

struct Outcome {
  std::string name;
  Goal goal = Goal::none;
  /// Turned so that larger is better, and NaN where a run failed or has none yet.
  Vector results = {};
  std::optional<Range> allowed = {};  ///< Turned likewise.
};

struct Fidelities {
  Column column;
  std::array<double, 2> values =
      {};  ///< In that column: the costly one's, and then the cheap one's.
  double cost_ratio = 1;
};

struct Campaign {
  Space space;
  Inputs settings = {};  ///< Of the runs, in the space's columns.
  Matrix points = {};
  std::vector<Outcome> outcomes = {};
  Eigen::ArrayX<bool> failed = {};
  Eigen::ArrayX<bool> finished = {};  ///< Neither failed nor running.
  Eigen::ArrayX<bool> cheap = {};
  Eigen::ArrayX<bool> within_limits = {};  ///< Those on the inputs.
  std::optional<Fidelities> fidelities = {};

  /// Where the choice is from a list: those of its points that meet the constraints.
  std::optional<Matrix> listed = {};
  std::vector<Index> candidate_rows = {};  ///< Of each, if the list was the user's.
  Matrix candidate_settings = {};
  std::vector<std::string> notes = {};

  bool explores() const;
  Index goal_count() const;
  /// The finished runs at the costly fidelity that have every result and meet every requirement.
  Eigen::ArrayX<bool> acceptable() const;
};

Campaign campaign_of(const Inputs& x, const Targets& y, const SuggestOptions& options);

}  // namespace kriga::design
