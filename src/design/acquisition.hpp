// What a run is worth, as one logarithm:
//
//     log E[hypervolume gained] + Σ log P(a requirement is met) + log P(it does not fail) − log
//     cost
//
// With one goal the first term is the expected improvement. It is taken over what the run would
// make the goal's *mean*, so a noisy or a cheap run is worth only as much as it tells.
#pragma once

#include <optional>

#include "design/campaign.hpp"
#include "design/front.hpp"
#include "design/surrogate_fit.hpp"

namespace kriga::design {

enum class Stance {
  bold,       ///< Small gains do not count.
  cautious,   ///< The doubt counts for less.
  venturous,  ///< It counts for more.
  modest,     ///< Good runs count, and not only a new best.
};

/// A surrogate for each of a campaign's outcomes, and one more if runs have failed.
class Beliefs {
 public:
  Beliefs(const Campaign& campaign, SuggestMemory* memory, Random& random);

  const Surrogate& surrogate(Index outcome) const { return parts_[outcome].surrogate; }
  /// Counts on a run that is under way.
  void expect(const Vector& point, bool cheap);
  /// The most promising runs so far, best first.
  Matrix leaders(Index count) const;
  /// Of these runs, the one with the best mean in the first goal.
  Index likely_best(const std::vector<Index>& runs) const;
  /// Whether some goal's noise is large enough for a repeat to tell something.
  bool are_noisy() const;
  Matrix features(const Matrix& points, bool cheap) const;

 private:
  friend class Acquisition;
  struct Part {
    Surrogate surrogate;
    bool is_goal = false;
    std::optional<Range> allowed = {};
    bool of_failure = false;  ///< A matter of each run's luck, so that its noise counts.
  };

  /// Where the goals must come for a run to gain anything.
  OpenRegion target_region(Stance stance, bool cheap) const;
  void count_in(const Matrix& points, const Eigen::ArrayX<bool>& cheap,
                Eigen::ArrayX<bool> acceptable, const Eigen::ArrayX<bool>& presumed);

  const Campaign& campaign_;
  std::vector<Part> parts_;
  /// Every run that has not failed: its point, its goals' means at the costly fidelity, and whether
  /// it counts as reached, or would if it were run at that fidelity.
  Matrix points_;
  Matrix goals_;
  std::vector<Index> reached_;
  std::vector<Index> promised_;
  double trifle_ = 0;  ///< A gain in a lone goal that is not worth a bold run.
};

class Acquisition {
 public:
  Acquisition(const Beliefs& beliefs, Stance stance, bool cheap);

  /// At each row of `points`. The gradient is 0 along labels.
  Vector operator()(const Matrix& points, Matrix* gradient = nullptr) const;

 private:
  const Beliefs& beliefs_;
  double daring_;  ///< Multiplies the goals' sds.
  bool cheap_;
  std::optional<OpenRegion> region_;  ///< Nothing until some run has met the requirements.
};

}  // namespace kriga::design
