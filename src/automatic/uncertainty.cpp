#include "automatic/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "automatic/averaging.hpp"
#include "automatic/integration.hpp"
#include "automatic/policy.hpp"
#include "numeric/blas.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// How many times `direction` the log posterior takes to fall by radius²/2.
double reach(Criterion& criterion, const Trial& trial, const Vector& direction, double radius,
             Vector& z) {
  const ParameterSpace& space = *trial.space;
  const double farthest = 4 * radius;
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
  double far = radius;
  double far_depth = depth(far);
  while (far_depth < radius && far < farthest) {
    near = std::exchange(far, 1.6 * far);
    near_depth = std::exchange(far_depth, depth(far));
  }
  const auto crossing = [&] {
    return near + (far - near) * (radius - near_depth) / (far_depth - near_depth);
  };
  double distance = far;
  for (int step = 0; step < 2 && far_depth >= radius; ++step) {
    const double middle = crossing();
    const double middle_depth = depth(middle);
    const bool short_of = middle_depth < radius;
    (short_of ? near : far) = middle;
    (short_of ? near_depth : far_depth) = middle_depth;
    distance = crossing();
  }
  z = at(distance);
  return distance;
}

/// Hartley's orthogonal matrix, by which each direction moves every parameter a little and none
/// far. Its rows go by the parameters' precisions, and so not by the order of the inputs.
Matrix mixing(const Vector& precisions) {
  const std::vector<Index> order = sorted_order(precisions);
  const auto count = static_cast<double>(order.size());
  Matrix result(order.size(), order.size());
  for (Index i = 0; i < result.rows(); ++i) {
    for (Index j = 0; j < result.cols(); ++j) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(i * j) / count;
      result(order[i], j) = (std::cos(angle) + std::sin(angle)) / std::sqrt(count);
    }
  }
  return result;
}

/// The points about the best optimum, which together have this weight.
std::vector<Hyperparameters> probe(const Learner& learner, const Trial& best, const Matrix& root,
                                   double weight) {
  report_progress("measuring the hyperparameters' uncertainty");
  const auto count = static_cast<double>(root.cols());
  const double radius = policy::overreach * std::sqrt(count / (1 - policy::central_share));
  const Matrix directions = product(root, mixing(best.ascent.at.curvature.diagonal()));
  std::vector<Hyperparameters> points(2 * root.cols());
  parallel_for(root.cols(), [&](Index k) {
    Criterion criterion = learner.criterion(best);
    Vector up;
    Vector down;
    const double ahead = reach(criterion, best, directions.col(k), radius, up);
    const double behind = reach(criterion, best, -directions.col(k), radius, down);
    const double share = weight / (count * (ahead + behind));
    points[2 * k] = {best.program(), best.space->to_theta(up), share * ahead};
    points[2 * k + 1] = {best.program(), best.space->to_theta(down), share * behind};
  });
  return points;
}

bool learns_noise(const ParameterSpace& space) {
  const Program& program = *space.program();
  return std::ranges::any_of(space.positions(), [&](Index p) {
    return p < program.parameter_count()
               ? program.leaves[program.parameters[p].leaf].family->is_white
               : p == noise_position(program);
  });
}

Hyperparameters optimum_of(const Trial& trial, double weight) {
  return {.program = trial.program(),
          .theta = trial.theta(),
          .weight = weight,
          .stand_ins = trial.stand_ins};
}

/// With the covariance that stands for the points about it.
Hyperparameters with_root(const Trial& trial, double weight) {
  Hyperparameters at = optimum_of(trial, weight);
  at.root = Matrix::Zero(at.theta.size(), trial.space->size());
  at.root(trial.space->positions(), Eigen::all) =
      trial.space->log_slopes(trial.ascent.z).asDiagonal() * covariance_root(trial);
  return at;
}

/// Of each trial against the first, or 0. A structural model's likelihood counts as in its
/// integral.
std::vector<double> posterior_odds(const std::vector<Trial>& trials, bool integrated) {
  std::vector<double> odds;
  for (const Trial& trial : trials) {
    const double power = integrated && trial.space->is_structural() ? policy::tempering : 1;
    const double own = std::exp(power * std::min(trial.score() - trials.front().score(), 0.0));
    odds.push_back(own > policy::least_rival_weight && odds.size() <= policy::most_rivals ? own
                                                                                          : 0);
  }
  return odds;
}

void inflate(std::vector<Hyperparameters>& members, const Trial& best, Index rows) {
  const ParameterSpace& space = *best.space;
  // A parameter that the data leave to its prior takes nothing from them.
  const Matrix root = covariance_root(best);
  const Matrix prior = space.prior_at(best.ascent.z).curvature;
  const double taken =
      static_cast<double>(space.size()) - root.cwiseProduct(product(prior, root)).sum();
  for (Hyperparameters& member : members) {
    member.inflation = 1 / (1 - std::clamp(taken / static_cast<double>(rows), 0.0, 0.5));
    member.inflates_noise = learns_noise(space);
  }
}

}  // namespace

std::vector<Hyperparameters> members_of(const Learner& learner, const std::vector<Trial>& trials,
                                        bool averaged) {
  const Trial& best = trials.front();
  const auto drawn_for = [&](const Trial& trial, double odds) {
    const Index count = std::lround(odds * policy::integrated_members);
    return count > 1 && is_integrable(learner, trial) ? integrate(learner, trial, count, odds)
                                                      : std::vector<Hyperparameters>();
  };
  std::vector<Hyperparameters> drawn = drawn_for(best, 1);
  const bool integrated = !drawn.empty();
  const bool few =
      integrated || (learner.data().measurement_count() <= policy::most_rows_to_probe &&
                     best.space->size() <= policy::most_parameters_to_probe);
  const bool probes = few && learner.data().readings.empty();
  const double central = probes ? policy::central_share : 1;

  std::vector<Hyperparameters> members{probes ? optimum_of(best, central) : with_root(best, 1)};
  if (probes && !integrated) {
    std::ranges::move(probe(learner, best, covariance_root(best), 1 - central),
                      std::back_inserter(members));
  }
  const std::vector<double> odds = averaged ? tempered_odds(learner, trials)
                                   : few    ? posterior_odds(trials, integrated)
                                            : std::vector<double>();
  for (std::size_t k = 1; k < odds.size(); ++k) {
    if (odds[k] == 0) continue;
    const std::vector<Hyperparameters> own = drawn_for(trials[k], odds[k]);
    drawn.insert(drawn.end(), own.begin(), own.end());
    if (!own.empty()) continue;
    members.push_back(averaged ? optimum_of(trials[k], central * odds[k])
                      : probes ? optimum_of(trials[k], odds[k])
                               : with_root(trials[k], odds[k]));
  }
  inflate(members, best, learner.data().size());

  // The best stays the heaviest. Where it is one among many draws, it takes the heaviest's weight.
  members.insert(members.end(), drawn.begin(), drawn.end());
  if (integrated) {
    members.front().weight = 0;
    members.front().weight = std::ranges::max(members, {}, &Hyperparameters::weight).weight;
  }
  for (Hyperparameters& member : members)
    member.weight = std::min(member.weight, members.front().weight);
  return by_weight(std::move(members));
}

}  // namespace kriga
