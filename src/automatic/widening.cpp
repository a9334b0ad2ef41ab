#include "automatic/widening.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// A larger noise, over the target's sd, is never a small part of the errors.
constexpr double most_noise = 0.02;
/// Of a typical row's leave-one-out variance.
constexpr double most_noise_share = 0.25;
/// Intervals of that level are made to hold this share of the rows, to which the lengths were
/// fitted. On five test functions they then hold about 95% of new points.
constexpr double interval_level = 0.95;
constexpr double held_share = 0.97;
constexpr Index fewest_rows = 20;  ///< Fewer cannot place an interval's ends.
constexpr double most_widening = 16;

}  // namespace

void widen_if_noiseless(const Learner& learner, const Trial& best,
                        std::vector<Hyperparameters>& members) {
  const Dataset& data = learner.data();
  // A series is asked about what lies beyond its rows, of which these errors say little.
  if (!data.readings.empty() || data.size() < fewest_rows || learner.settings().time_column >= 0 ||
      noise_of(*best.program(), best.theta()) > most_noise * learner.scales().variation)
    return;
  const Moments left_out = learner.criterion(best).cavities(best.ascent.z);
  if (left_out.mean.size() == 0) return;
  const Eigen::ArrayXd noise =
      measure(learner.problem(best, learner.subset(data.size())), best.theta())
          .variance.segment(0, data.size());
  const Eigen::ArrayXd variance = (left_out.variance.array().max(0) + noise).max(1e-300);
  if (quantile(Vector(noise / variance), 0.5) > most_noise_share) return;
  const Vector surprises = (data.y - left_out.mean).array().abs() / variance.sqrt();
  const double excess = quantile(surprises, held_share) / normal_quantile((1 + interval_level) / 2);
  for (Hyperparameters& member : members) {
    // Those errors are flattered by the degrees of freedom that θ took.
    member.inflation *= std::clamp(member.inflation * excess * excess, 1.0, most_widening);
  }
}

}  // namespace kriga
