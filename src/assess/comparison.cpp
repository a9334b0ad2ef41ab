#include "assess/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace kriga {

// The logarithm of a ratio of sums varies as the sum of the differences between their shares.
bool clearly_less(const Losses& ours, const Losses& theirs) {
  constexpr double least_gain = 0.04;
  double gain = 0;
  double variance = 0;
  double margin = 0;
  for (std::size_t way = 0; way < std::min(ours.size(), theirs.size()); ++way) {
    const Vector& own = ours[way];
    const Vector& other = theirs[way];
    if (own.size() != other.size()) continue;
    if (!other.allFinite()) return own.allFinite();
    gain += std::log(other.sum() / own.sum());
    variance += (own / own.sum() - other / other.sum()).squaredNorm();
    margin += least_gain;
  }
  return gain > std::fmax(2 * std::sqrt(variance), margin);  // No loss at all has no shares.
}

bool wins(const Standing& challenger, const Standing& holder) {
  if (clearly_less(holder.losses, challenger.losses)) return false;
  return challenger.score > holder.score || clearly_less(challenger.losses, holder.losses);
}

}  // namespace kriga
