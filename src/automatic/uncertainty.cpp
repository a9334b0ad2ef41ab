#include "automatic/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// Each alternative repeats the work of a prediction, so they are for small problems.
constexpr Index most_rows_to_probe = 256;
constexpr Index most_parameters_to_probe = 100;

/// How many times `direction` the log posterior takes to fall by 3/2.
double reach(Criterion& criterion, const Trial& trial, const Vector& direction, Vector& z) {
  const ParameterSpace& space = *trial.space;
  constexpr double farthest = 8;
  const auto at = [&](double distance) -> Vector {
    return (trial.ascent.z + distance * direction).cwiseMax(space.lower()).cwiseMin(space.upper());
  };
  // The root of the fall is linear in the distance for a Gaussian, so that is what is interpolated.
  const auto depth = [&](double distance) {
    const Evaluation there = criterion(at(distance), false);
    return there.ok ? std::sqrt(2 * std::max(trial.ascent.at.value - there.value, 0.0)) : 100;
  };
  double near = 0;
  double near_depth = 0;
  double far = std::numbers::sqrt3;
  double far_depth = depth(far);
  while (far_depth < std::numbers::sqrt3 && far < farthest) {
    near = std::exchange(far, 1.6 * far);
    near_depth = std::exchange(far_depth, depth(far));
  }
  const auto crossing = [&] {
    return near + (far - near) * (std::numbers::sqrt3 - near_depth) / (far_depth - near_depth);
  };
  double distance = far;
  for (int step = 0; step < 2 && far_depth >= std::numbers::sqrt3; ++step) {
    const double middle = crossing();
    const double middle_depth = depth(middle);
    const bool short_of = middle_depth < std::numbers::sqrt3;
    (short_of ? near : far) = middle;
    (short_of ? near_depth : far_depth) = middle_depth;
    distance = crossing();
  }
  z = at(distance);
  return distance;
}

}  // namespace

Uncertainty measure_uncertainty(const Learner& learner, const std::vector<Trial>& trials) {
  const Trial& best = trials.front();
  const ParameterSpace& space = *best.space;
  const Matrix root = covariance_root(best);
  // A parameter that the data leave to its prior takes nothing from them.
  const double taken = static_cast<double>(space.size()) -
                       space.prior_precisions().dot(root.rowwise().squaredNorm());
  Uncertainty result;
  result.inflation =
      1 / (1 - std::clamp(taken / static_cast<double>(learner.data().size()), 0.0, 0.5));
  if (learner.data().size() > most_rows_to_probe || space.size() > most_parameters_to_probe) {
    result.root = Matrix::Zero(std::ssize(space.wanted()), space.size());
    const Vector slopes = space.log_slopes(best.ascent.z);
    for (Index i = 0; i < space.size(); ++i) {
      result.root.row(space.positions()[i]) = slopes[i] * root.row(i);
    }
    return result;
  }

  report_progress("measuring the hyperparameters' uncertainty");
  double total = 0;
  for (const Trial& trial : trials) total += std::exp(trial.score() - best.score());
  result.alternatives.resize(2 * space.size());
  parallel_for(space.size(), [&](Index k) {
    Criterion criterion = learner.criterion(best);
    Vector up;
    Vector down;
    const double ahead = reach(criterion, best, root.col(k), up);
    const double behind = reach(criterion, best, -root.col(k), down);
    const double weight = 1 / (3 * (ahead + behind));
    result.alternatives[2 * k] = {weight * ahead, best.program(), space.to_theta(up)};
    result.alternatives[2 * k + 1] = {weight * behind, best.program(), space.to_theta(down)};
  });
  for (std::size_t k = 1; k < std::min<std::size_t>(trials.size(), 9); ++k) {
    const double weight = std::exp(trials[k].score() - best.score()) / total;
    if (weight > 0.002)
      result.alternatives.push_back({weight, trials[k].program(), trials[k].theta()});
  }
  return result;
}

}  // namespace kriga
