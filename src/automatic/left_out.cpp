#include "automatic/left_out.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernel/blocks.hpp"
#include "model/response.hpp"

namespace kriga {

namespace {

double least_step(const Vector& y) {
  const std::vector<double> values = distinct(y);
  const auto all = Vector::Map(values.data(), std::ssize(values));
  return values.size() < 2 ? 0 : (all.tail(all.size() - 1) - all.head(all.size() - 1)).minCoeff();
}

}  // namespace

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
  rows_ = {Vector(count), Eigen::VectorXi(count), cavities.variance, Vector(count),
           cavities.variance};
  weights_ = noise_ = steps_ = Vector(count);
  const double step = least_step(rows.y(user_rows_));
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
    steps_[i] = std::sqrt(scale.error_variance(y, step));
    rows_.side[i] = reading.side;
    rows_.weight[i] = data.weight_of(i);
    if (facts.y_error.size() > 0)
      rows_.variance[i] += scale.error_variance(y, facts.y_error[row]) / weights_[i];
    if (heat.prepared.gap_variance.size() > 0)
      rows_.variance[i] += heat.prepared.gap_variance[row] / weights_[i];
  }
  if (facts.y_error.size() > 0) bars_ = facts.y_error(user_rows_);
}

NoiseFit LeftOutRows::fit_noise(const std::vector<NoiseCandidate>& candidates,
                                bool whole_gaps) const {
  LeftOut rows = rows_;
  // Rows that are rounded to the same value do not show that there is no noise.
  rows.gap = (rows.side.array() == 0)
                 .select(rows.gap.cwiseAbs().cwiseMax(steps_ / std::sqrt(12)), rows.gap);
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
  return standardised(rows_.gap, variance, learned / (learned + rows_.variance.array()));
}

Misses LeftOutRows::plain_misses() const {
  const double noise = std::pow(noise_of(*problem_.program, theta_), 2);
  Eigen::ArrayXd variance = (rows_.variance - rows_.doubt).array() + noise / weights_.array();
  Vector gap = rows_.gap;
  for (Index i = 0; i < gap.size() && problem_.likelihood->counts(); ++i) {
    const Normal guess =
        problem_.likelihood->guess(readings_[i], problem_.likelihood->traits.most_shape);
    gap[i] = rows_.weight[i] > 0 ? guess.mean - level_[i] : 0;
    variance[i] += rows_.weight[i] > 0 ? guess.variance : 1;
  }
  if (!problem_.likelihood->counts()) variance += quantile(rows_.doubt, 0.5);
  Misses result = standardised(gap, variance.max(1e-200), Vector::Ones(gap.size()));
  if (problem_.likelihood->counts()) result.step.setZero();
  return result;
}

// So that the errors of a right model are normal however many rows are censored, those that keep
// their limits take quantiles of the normal beyond them, spread evenly by the golden ratio.
Misses LeftOutRows::standardised(const Vector& gap, const Eigen::ArrayXd& variance,
                                 Vector noise_share) const {
  Misses result{gap, gap.array() / variance.sqrt(), std::move(noise_share), steps_};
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

Vector LeftOutRows::squared_errors() const {
  const auto gap = rows_.gap.array();
  return (rows_.side.cast<double>().array() * gap < 0).select(0, weights_.array() * gap.square());
}

std::vector<Index> LeftOutRows::impossible_counts(double chance) const {
  const Likelihood& likelihood = *problem_.likelihood;
  const double least = std::log(chance / static_cast<double>(level_.size()));
  std::vector<Index> found;
  for (Index i = 0; i < level_.size(); ++i) {
    if (readings_[i].value < 0 ||
        (likelihood.traits.link == Link::probit && readings_[i].value > readings_[i].size))
      continue;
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

std::vector<Index> LeftOutRows::nearest(const std::vector<Index>& rows,
                                        const std::vector<Index>& among) const {
  std::vector<Index> found(rows.size());
  if (rows.empty()) return found;
  const TileProgram kernel(problem_.program, theta_);
  const Points others = kernel.embed(take_rows(problem_.data->x, among), Role::function);
  const Points own = kernel.embed(take_rows(problem_.data->x, rows), Role::function);
  const Vector variances = diagonal_of(kernel, others);
  parallel_for(std::ssize(rows), [&](Index k) {
    Vector covariances(variances.size());
    fill_block(kernel, {others, 0, covariances.size()}, {own, k, 1}, covariances);
    (2 * covariances - variances).maxCoeff(&found[k]);
    found[k] = among[found[k]];
  });
  return found;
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
