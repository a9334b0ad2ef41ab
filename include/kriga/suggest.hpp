#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kriga/posterior.hpp"

// The next experiment, from the runs so far.

namespace kriga {

/// One input of an experiment: labels, or else listed values, or else a range.
struct Factor {
  std::string name = {};
  double low = 0;
  double high = 1;
  bool log = false;  ///< Ratios matter, and not differences.
  double step = 0;   ///< Only low, low + step and so on are taken. 0 means any value.
  std::vector<double> values = {};
  std::vector<std::string> labels = {};
};

enum class Goal { min, max, explore, none };

/// What one call learned. With it the next call on the same runs, and a few more, is quicker.
struct SuggestMemory {
  std::map<std::string, std::vector<Vector>> parameters;
};

struct SuggestOptions {
  /// One for each target, or for each that `require` does not name, or one for all of those.
  std::vector<Goal> goals = {Goal::min};
  /// Without this or candidates, the space is the ranges and labels of the runs.
  std::vector<Factor> space = {};
  std::optional<Inputs> candidates = {};
  Index n = 1;
  std::uint64_t seed = 0;
  /// Limits on one target, as "purity >= 0.9", or on a sum of inputs, as "a + 2*b <= 10".
  std::vector<std::string> require = {};
  std::vector<std::string> mixture = {};  ///< Inputs that add up to 1.
  /// The column of the runs that says at which of two fidelities each was made, and what a run
  /// costs at each. The goal is about the costlier.
  std::string fidelity = {};
  std::map<std::string, double> costs = {};
  Index budget = 0;  ///< The runs there will be in all, if known. The last ones then take no risks.
  SuggestMemory* memory = nullptr;
};

struct Suggestion {
  /// The rows to run, with any fidelity last. Fewer than were asked for if no more are left.
  Inputs x;
  std::vector<Index> rows;  ///< Their positions among the candidates.
  /// The finished runs that meet the requirements and that no other beats in every goal, best
  /// first by the first goal. With one goal, where repeats have differed, it is the one run that is
  /// likely the best.
  std::vector<Index> front;
  std::vector<std::string> notes;

  /// The finished runs, in the columns of `x`. `fit` on these is the model that predicts `x`.
  Inputs finished_x;
  Targets finished_y;
};

/// A run whose goals are all NaN is still running, and one with an infinite target has failed.
/// There may be no runs.
Suggestion suggest(const Inputs& x, const Targets& y, const SuggestOptions& options);

}  // namespace kriga
