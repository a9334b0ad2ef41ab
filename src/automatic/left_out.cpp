#include "automatic/left_out.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernel/blocks.hpp"
#include "model/response.hpp"

namespace kriga {

LeftOutRows::LeftOutRows(const Heat& heat, Trial& trial, bool on_sample)
    : problem_(heat.learner.problem(trial, on_sample ? heat.learner.sample() : heat.prepared.data)),
      theta_(trial.theta()),
      shape_(heat.specification.noise_shape),
      user_rows_(heat.user_rows(on_sample)) {
  Criterion criterion = heat.learner.criterion(trial, on_sample);
  const Moments cavities = criterion.cavities(trial.ascent.z);
  if (cavities.mean.size() == 0) return;
  trial.stand_ins = criterion.stand_ins();

  const Observations& rows = heat.specification.rows;
  const RowFacts& facts = rows.facts;
  const Response& response = heat.specification.response;
  const Dataset& data = *problem_.data;
  const Scale scale(response);
  const Index count = data.size();
  level_ = cavities.mean + heat.prepared.mean.known(data.x.leftCols(rows.x.values.cols()));
  rows_ = {Vector(count), Eigen::VectorXi(count), cavities.variance, Vector(count)};
  weights_ = noise_ = Vector(count);
  for (Index i = 0; i < count; ++i) {
    const Index row = user_rows_[i];
    const double y = rows.y[row];
    const bool possible = y >= response.range.low && y <= response.range.high;
    const Reading& reading = readings_.emplace_back(
        Reading{problem_.likelihood->counts() ? y : std::clamp(scale.forward(y), -1e70, 1e70),
                possible ? side_within(response.range, y, side_of(facts, row)) : 0,
                sizes_of(facts).size() > 0 ? sizes_of(facts)[row] : 1});
    weights_[i] = facts.sample_weight.size() > 0 ? facts.sample_weight[row] : 1;
    noise_[i] = problem_.scatter(theta_, i).noise;
    rows_.gap[i] = reading.value - level_[i];
    rows_.side[i] = reading.side;
    rows_.weight[i] = data.weight_of(i);
    if (facts.y_error.size() > 0)
      rows_.variance[i] += scale.error_variance(y, facts.y_error[row]) / weights_[i];
  }
  if (facts.y_error.size() > 0) bars_ = facts.y_error(user_rows_);
}

NoiseFit LeftOutRows::fit_noise(const std::vector<NoiseCandidate>& candidates,
                                bool whole_gaps) const {
  LeftOut rows = rows_;
  NoiseFit start{std::max(std::pow(noise_of(*problem_.program, theta_), 2), 1e-200), shape_};
  if (whole_gaps) {
    start.variance += quantile(rows.variance, 0.5);
    rows.variance.setZero();
  }
  return kriga::fit_noise(rows, {problem_.data->x, level_, bars_}, candidates, start);
}

Vector LeftOutRows::noise_under(const NoiseFit& fit) const {
  return Vector::NullaryExpr(level_.size(), [&](Index i) {
    return fit.variance * fit.shape.factor({problem_.data->x, level_, bars_}, i);
  });
}

Misses LeftOutRows::misses(const Vector& noise) const {
  const Eigen::ArrayXd variance = (rows_.variance + noise.cwiseQuotient(weights_)).cwiseMax(1e-200);
  // The share is of the size that was learned, since a few wild rows make a robust one seem none.
  const Eigen::ArrayXd learned =
      noise.cwiseQuotient(weights_) * std::max(noise_.sum() / noise.sum(), 1.0);
  Misses result{rows_.gap, rows_.gap.array() / variance.sqrt(),
                learned / (learned + rows_.variance.array())};
  for (Index i = 0; i < level_.size(); ++i) {
    const int side = rows_.side[i];
    double& error = result.standardised[i];
    if (side == 0 || side * error > 3) continue;
    const double share = 0.01 + 0.98 * std::fmod(static_cast<double>(i + 1) * std::numbers::phi, 1);
    error = -side * normal_quantile(share * normal_cdf(-side * error));
    result.gap[i] = 0;
  }
  return result;
}

std::vector<Index> LeftOutRows::impossible_counts(double chance) const {
  const Likelihood& likelihood = *problem_.likelihood;
  const double least = std::log(chance / static_cast<double>(level_.size()));
  std::vector<Index> found;
  for (Index i = 0; i < level_.size(); ++i) {
    const Scatter scatter{.noise = noise_[i], .shape = shape_of(*problem_.program, theta_)};
    const Normal guess = likelihood.guess(readings_[i], scatter.shape);
    const double gap = guess.mean - level_[i];
    const Reading tail{readings_[i].value, gap > 0 ? 1 : -1, readings_[i].size};
    if (readings_[i].side == -tail.side ||
        gap * gap < 4 * (guess.variance + rows_.variance[i] + scatter.noise))
      continue;
    if (likelihood.tilt(tail, {level_[i], rows_.variance[i]}, scatter).log_mass < least)
      found.push_back(i);
  }
  return found;
}

Index LeftOutRows::nearest(Index row, const std::vector<Index>& among) const {
  const TileProgram kernel(problem_.program, theta_);
  const Points others = kernel.embed(take_rows(problem_.data->x, among), Role::function);
  const Points own = kernel.embed(problem_.data->x.row(row), Role::function);
  Vector covariances(among.size());
  fill_block(kernel, {others, 0, covariances.size()}, {own, 0, 1}, covariances);
  Index best = 0;
  (2 * covariances - diagonal_of(kernel, others)).maxCoeff(&best);
  return among[best];
}

double LeftOutRows::expected_beyond(const Range& range) const {
  double sum = 0;
  for (Index i = 0; i < level_.size(); ++i) {
    const double sd = std::sqrt(rows_.variance[i] + noise_[i]);
    sum += normal_cdf((range.low - level_[i]) / sd) + normal_cdf((level_[i] - range.high) / sd);
  }
  return sum;
}

}  // namespace kriga
