#include "model/specification.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kriga/error.hpp"
#include "model/known_slopes.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"
#include "solver/faint_noise.hpp"

namespace kriga {

namespace {

/// A discounted row's error bar, over the target's sd: it then has no say, and yet its prediction
/// from the others keeps eight digits.
constexpr double drowning = 1e4;
/// Where the noise has heavy tails, sizes and starts are taken from values within so many robust
/// sds.
constexpr double clipping = 5;

/// Empty if all are plain measurements with normal noise. `y` becomes a guess at the function.
std::vector<Reading> take_readings(const Specification& specification, const Scale& scale,
                                   Vector& y) {
  const Likelihood& likelihood = specification.likelihood();
  const RowFacts& facts = specification.rows.facts;
  const Range& range = specification.response.range;
  const bool normal = specification.response.likelihood == "gaussian";
  std::vector<Reading> readings;
  if (!normal || has_limits(facts) ||
      (range != Range() && (y.minCoeff() <= range.low || y.maxCoeff() >= range.high))) {
    const Vector& sizes = sizes_of(facts);
    for (Index i = 0; i < y.size(); ++i) {
      readings.push_back(
          {0, side_within(range, y[i], side_of(facts, i)), sizes.size() > 0 ? sizes[i] : 1});
    }
  }
  if (!likelihood.counts() && !scale.is_identity()) {
    for (double& value : y) value = scale.forward(value);
  }
  for (Index i = 0; i < std::ssize(readings); ++i) {
    readings[i].value = y[i];
    y[i] = likelihood.guess(readings[i], 1).mean;
  }
  if (!normal && !likelihood.counts()) {
    const double middle = quantile(y, 0.5);
    const double reach = clipping * robust_spread(y);
    y = y.cwiseMax(middle - reach).cwiseMin(middle + reach);
  }
  return readings;
}

/// Returns what each of the user's rows gains in variance. Until that is measured, the inputs are
/// taken to share half of the target's equally.
Vector add_gaps(const Observations& rows, const Merging& merging, Dataset& data) {
  const Vector shares = rows.gap_shares();
  if (shares.size() == 0) return {};
  const double whole = std::pow(std::max(spread(data.y), 1e-60), 2);
  Vector variance = rows.gaps.variance.size() > 0 ? rows.gaps.variance : Vector(whole / 2 * shares);
  // Rows that differ may have been placed together, which a noise of 0 could not explain.
  variance = variance.cwiseMax(1e-12 * whole * shares);
  for (Index i = 0; i < data.size(); ++i) {
    const Index row = merging.user_row(i);
    data.error_variance[i] += variance[row];
    if (rows.gaps.shift.size() == 0) continue;
    data.y[i] -= rows.gaps.shift[row];
    if (!data.readings.empty()) data.readings[i].known += rows.gaps.shift[row];
  }
  return variance;
}

}  // namespace

const Likelihood& Specification::likelihood() const {
  return has_slopes(rows.facts) && response.likelihood == "gaussian"
             ? sloped_likelihood()
             : likelihood_named(response.likelihood);
}

std::vector<Index> Specification::discounted_rows() const {
  std::vector<Index> all;
  for (const Discounted& one : discounted) all.push_back(one.row);
  return all;
}

Vector Specification::sound_values() const {
  Vector y = rows.y;
  if (discounted.empty()) return y;
  const double middle = quantile(y, 0.5);
  const Vector& trials = rows.facts.trials;
  for (const Discounted& one : discounted) y[one.row] = trials.size() > 0 ? 0 : middle;
  return y;
}

RowFacts Specification::counted_facts() const {
  RowFacts facts = rows.facts;
  if (!discounted.empty() && facts.sample_weight.size() == 0)
    facts.sample_weight.setOnes(rows.size());
  for (const Discounted& one : discounted) facts.sample_weight[one.row] = 0;
  return facts;
}

Prepared prepare(const Specification& specification, Matrix x, const MeanModel* given) {
  const Observations& rows = specification.rows;
  if (rows.size() == 0) throw DataError(fmt::format("the target '{}' has no values", rows.target));
  if (const std::string fault =
          fault_in_rows(specification.response, rows, specification.discounted_rows());
      !fault.empty()) {
    throw DataError(fault);
  }
  const Scale scale(specification.response);
  Vector values = specification.sound_values();
  std::vector<Reading> readings = take_readings(specification, scale, values);
  MeanModel mean = given != nullptr ? *given
                                    : MeanModel(specification.recipe.gp.mean, rows.x, values,
                                                specification.program()->mixed_column());
  mean.subtract_known(rows.x.values, values);
  if (!readings.empty()) {
    const Vector known = mean.known(rows.x.values);
    for (Index i = 0; i < rows.size(); ++i) readings[i].known = known[i];
  }
  const Vector& bars = rows.facts.y_error;
  Dataset data{{std::move(x), mean.basis(rows.x.values)},
               std::move(values),
               Vector::Zero(rows.size()),
               specification.noise_shape.factors({rows.x.values, specification.levels, bars}),
               specification.counted_facts().sample_weight,
               std::move(readings)};
  for (Index i = 0; i < bars.size(); ++i) {
    if (data.weight_of(i) > 0) data.error_variance[i] = scale.error_variance(rows.y[i], bars[i]);
  }
  const double typical = bars.size() == 0 || bars.hasNaN() ? 0 : data.error_variance.mean();
  if (!specification.discounted.empty()) {
    // A power of two stays the same as rows come and go, so that the solver can keep its factor.
    const double size = std::exp2(std::round(std::log2(std::max(spread(data.y), 1e-60))));
    data.error_variance(specification.discounted_rows()).setConstant(std::pow(drowning * size, 2));
  }
  Merging merging = merge_repeats(data, rows, specification.repeats, *specification.program());
  Vector gap_variance = add_gaps(rows, merging, data);
  data.slopes = observe_slopes(specification, mean, data, merging);
  return {std::move(mean),
          std::make_shared<const Dataset>(std::move(data)),
          std::move(merging),
          typical,
          weighs_precision(specification) ? rows.facts.sample_weight.cwiseInverse().mean() : 1,
          std::move(gap_variance)};
}

double log_jacobian(const Specification& specification, const Prepared& prepared, bool by_weight) {
  if (specification.response.transform == Transform::none) return 0;
  const Scale scale(specification.response);
  const Dataset& data = *prepared.data;
  double sum = 0;
  for (Index i = 0; i < data.size(); ++i) {
    if (data.weight_of(i) == 0 || (!data.readings.empty() && data.readings[i].side != 0)) continue;
    const double y = specification.rows.y[prepared.merging.user_row(i)];
    const auto [first, end] = data.slopes ? data.slopes->of_row(i) : std::pair<Index, Index>();
    sum += ((by_weight ? data.weight_of(i) : 1) + static_cast<double>(end - first)) *
           std::log(scale.stretch(y));
  }
  return sum;
}

bool weighs_precision(const Specification& specification) {
  const auto& [gp, options] = specification.recipe;
  return specification.rows.facts.sample_weight.size() > 0 && !gp.noise &&
         options.objective != Objective::ml && !specification.likelihood().counts();
}

std::optional<double> held_noise(const Specification& specification) {
  const GP& gp = specification.recipe.gp;
  // Each batch of trials may differ from its neighbours by more than chance. A single trial cannot
  // show that, and for events the negative binomial does.
  const Vector& trials = specification.rows.facts.trials;
  const bool batches = !gp.kernel && trials.size() > 0 && trials.maxCoeff() > 1;
  return !gp.noise && specification.likelihood().counts() && !batches ? 0 : gp.noise;
}

bool is_noise_free(const Specification& specification, std::optional<double> noise) {
  const Vector& bars = specification.rows.facts.y_error;
  return noise == 0 && !specification.likelihood().counts() &&
         !specification.program()->has(&Family::is_white) &&
         (bars.size() == 0 || !(bars.array() > 0).all());
}

bool lacks_noise(const Specification& specification, const Hyperparameters& member,
                 const Dataset& data) {
  return is_noise_free(specification, member.noise()) ||
         has_faint_noise(member.program, data, member.theta, member.noise());
}

Repeats repeats_in(const Specification& specification) {
  const auto& [gp, options] = specification.recipe;
  const Observations& rows = specification.rows;
  if (is_noise_free(specification, gp.noise)) return Repeats::noise_free;
  // Counts agree by chance.
  const bool may_merge =
      !gp.noise && options.objective != Objective::ml && !specification.likelihood().counts();
  return may_merge && has_copied_rows(rows.x.values, rows.y) ? Repeats::copies_merged
                                                             : Repeats::all_count;
}

}  // namespace kriga
