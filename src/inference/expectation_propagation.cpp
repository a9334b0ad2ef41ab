#include "inference/expectation_propagation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/threads.hpp"

namespace kriga {
namespace {

/// Rows that say the same all move at once, and would overshoot. Where they still do, steps shrink.
constexpr double longest_step = 0.85;
constexpr double shortest_step = 0.05;
constexpr int most_sweeps = 200;
/// A stand-in's variance over its cavity's. Any more would cost the cavity its digits.
constexpr double vaguest = 1e6;
constexpr Index sweep_block = 256;

struct SweepSums {
  double log_ratio = 0;
  double doubt = 0;
  double onward = 0;  ///< The product of this sweep's misfit and the last one's.
  double by_noise = 0;
  double by_shape = 0;
  double shape_information = 0;

  void add(const SweepSums& more, double weight) {
    log_ratio += weight * more.log_ratio;
    doubt += weight * more.doubt;
    onward += weight * more.onward;
    by_noise += weight * more.by_noise;
    by_shape += weight * more.by_shape;
    shape_information += weight * more.shape_information;
  }
};

/// Two beliefs about one value, multiplied after their precisions are scaled by these weights.
Normal blend(Normal a, double weight_a, Normal b, double weight_b) {
  const double share = weight_b * a.variance / (weight_b * a.variance + weight_a * b.variance);
  return {a.mean + share * (b.mean - a.mean), share * b.variance / weight_b};
}

/// A row that is its own stand-in.
bool is_measurement(const Problem& problem, Index row) {
  return problem.data->weight_of(row) == 0 ||
         (problem.data->readings[row].side == 0 && problem.likelihood == &gaussian_likelihood());
}

/// Moves one stand-in a step of the way to what its row asks for, and renews its `misfit`.
SweepSums update_row(const Problem& problem, const Vector& theta, Index row, Normal cavity,
                     double step, Normal& stand_in, Eigen::Vector2f& misfit) {
  const Reading& reading = problem.data->readings[row];
  const Scatter scatter = problem.scatter(theta, row);
  cavity.variance = std::max(cavity.variance, 1e-150);
  const double weight = problem.data->weight_of(row);
  if (weight > 1) cavity = blend(cavity, 1, stand_in, weight - 1);
  const Tilt tilt =
      problem.likelihood->tilt(reading, {cavity.mean + reading.known, cavity.variance}, scatter);
  const double s2 = cavity.variance;
  const double vague =
      vaguest * (s2 + scatter.noise + scatter.bar + (problem.likelihood->counts() ? 1 : 0));
  const double variance = std::clamp(tilt.variance, 1e-150, vague);

  // The change in the pull on the function, against what holds it: as if all neighbours erred
  // alike. And the change in the log of its precision.
  const double gap = stand_in.mean - cavity.mean;
  const double pull = tilt.slope - gap / (s2 + stand_in.variance);
  const double firmest = std::min(variance, stand_in.variance);
  const double narrowing = std::log((1 + s2 / variance) / (1 + s2 / stand_in.variance));
  const bool exact = is_measurement(problem, row);
  const double held = (s2 + std::min(firmest, 1e3 * s2)) * (1 + s2 / firmest);
  Eigen::Vector2d now = Eigen::Vector2d::Zero();
  if (!exact) now << pull * std::sqrt(held / 2), narrowing / 2;
  const SweepSums sums{.log_ratio = tilt.log_mass - log_normal_density(gap, s2 + stand_in.variance),
                       .doubt = now.squaredNorm(),
                       .onward = now.dot(std::exchange(misfit, now.cast<float>()).cast<double>()),
                       .by_noise = tilt.by_noise,
                       .by_shape = tilt.by_shape,
                       .shape_information = tilt.by_shape * tilt.by_shape};
  if (!exact) {
    stand_in =
        blend(stand_in, 1 - step, {cavity.mean + tilt.slope * (s2 + variance), variance}, step);
  }
  return sums;
}

}  // namespace

Propagation::Propagation(Problem problem, const StandIns* start)
    : problem_(std::move(problem)), step_(longest_step) {
  if (start != nullptr) next_ = *start;
}

// The part of each variance that is the noise's follows it at once, and new rows start from a
// guess.
void Propagation::bring_to(const Vector& theta) {
  const Dataset& data = *problem_.data;
  const Index known = next_.values.size();
  const double before = std::pow(std::exchange(next_.noise, noise_of(*problem_.program, theta)), 2);
  if (theta_.size() > 0 && before == next_.noise * next_.noise) return;
  next_.values.conservativeResize(data.size());
  next_.variances.conservativeResize(data.size());
  const double limit_variance = known < data.size() ? std::pow(spread(data.y), 2) / 4 : 0;
  for (Index i = 0; i < data.size(); ++i) {
    const Scatter scatter = problem_.scatter(theta, i);
    const Reading& reading = data.readings[i];
    double& variance = next_.variances[i];
    if (i < known && !is_measurement(problem_, i)) {
      const double share = std::min(variance / (before * data.factor_of(i)), 1.0);
      variance =
          std::max(variance - share * before * data.factor_of(i), 0.0) + share * scatter.noise;
    } else {
      next_.values[i] = data.y[i];
      variance = problem_.likelihood->guess(reading, scatter.shape).variance + scatter.noise +
                 scatter.bar + (reading.side != 0 ? limit_variance : 0);
    }
    variance = std::max(variance, 1e-150);
  }
}

Evaluation Propagation::sweep(Solver& solver, const Vector& theta, Request request) {
  const Dataset& data = *problem_.data;
  bring_to(theta);
  request.cavities = true;
  Evaluation result = solver.evaluate(kernel_values(*problem_.program, theta),
                                      measure(problem_, theta, &next_), request);
  if (!result.ok) return result;

  next_.known = data.readings.front().known;
  last_ = next_;
  misfits_.resize(data.size(), Eigen::Vector2f::Zero());
  std::vector<SweepSums> blocks((data.size() + sweep_block - 1) / sweep_block);
  parallel_blocks(data.size(), sweep_block, [&](Index first, Index count) {
    SweepSums& sums = blocks[first / sweep_block];
    for (Index i = first; i < first + count; ++i) {
      Normal stand_in{next_.values[i], next_.variances[i]};
      sums.log_ratio += log_agreement(data.weight_of(i), stand_in.variance);
      if (data.weight_of(i) == 0) continue;
      const Normal cavity{result.cavities.mean[i], result.cavities.variance[i]};
      sums.add(update_row(problem_, theta, i, cavity, step_, stand_in, misfits_[i]),
               data.weight_of(i));
      next_.values[i] = stand_in.mean;
      next_.variances[i] = stand_in.variance;
    }
  });
  SweepSums sums;
  for (const SweepSums& block : blocks) sums.add(block, 1);
  if (!std::isfinite(sums.log_ratio + sums.doubt)) {
    next_ = last_;
    return {};
  }
  // Doubt also falls slowly where the stand-ins have far to go one way, as for separable classes.
  const bool overshot = theta.size() == theta_.size() && theta == theta_ &&
                        sums.doubt > 0.8 * doubt_ &&
                        sums.onward < 0.5 * std::sqrt(sums.doubt * doubt_);
  step_ = std::clamp(step_ * (overshot ? (sums.doubt > doubt_ ? 0.6 : 0.9) : 1.15), shortest_step,
                     longest_step);
  theta_ = theta;
  doubt_ = result.doubt = sums.doubt;
  result.value += last_.log_ratio = sums.log_ratio;

  const Index noise = noise_position(*problem_.program);
  if (result.gradient.size() > noise) result.gradient[noise] = sums.by_noise;
  if (result.gradient.size() > noise + 1) result.gradient[noise + 1] = sums.by_shape;
  if (result.curvature.rows() > noise + 1) {
    double& information = result.curvature(noise + 1, noise + 1);
    if (information == 0) information = sums.shape_information;
  } else if (LowRank& thin = result.thin_curvature;
             thin.size() > noise + 1 && thin.parts.row(noise + 1).isZero(0)) {
    thin.diagonal[noise + 1] = sums.shape_information;
  }
  return result;
}

Evaluation Propagation::settle(Solver& solver, const Vector& theta, double jitter,
                               double tolerance) {
  Evaluation result;
  for (int count = 0; count < most_sweeps; ++count) {
    check_interrupt();
    result = sweep(solver, theta, {.jitter = jitter});
    if (!result.ok || result.doubt < tolerance || step_ == shortest_step) break;
  }
  return result;
}

}  // namespace kriga
