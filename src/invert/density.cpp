#include "invert/density.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/response.hpp"
#include "numeric/memory.hpp"
#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"

namespace kriga::inversion {
namespace {

/// The least probability of a point in the smallest set that holds `level`.
double region_threshold(const Vector& probabilities, double level) {
  // All the points below this hold too little to be needed.
  const double negligible = (1 - level) / static_cast<double>(probabilities.size());
  std::vector<double> sorted;
  for (const double probability : probabilities) {
    if (probability >= negligible) sorted.push_back(probability);
  }
  std::ranges::sort(sorted, std::greater());
  double total = 0;
  for (const double probability : sorted) {
    total += probability;
    if (total >= level) return probability;
  }
  return sorted.back();
}

std::vector<Interval> runs_above(const Surface& line, const Vector& probabilities, double least) {
  std::vector<Interval> runs;
  for (Index i = 0; i < line.size(); ++i) {
    if (probabilities[i] < least) continue;
    if (i == 0 || probabilities[i - 1] < least) {
      runs.push_back({.lower = line.points(i, 0) - line.widths[0] / 2});
    }
    runs.back().upper = line.points(i, 0) + line.widths[0] / 2;
    runs.back().probability += probabilities[i];
  }
  return runs;
}

/// The distinct values of one input, and which of them each point has.
class Marginal {
 public:
  Marginal(const Surface& surface, Index axis)
      : values_(distinct(surface.points.col(axis))), width_(surface.widths[axis]) {
    for (const double value : surface.points.col(axis)) {
      places_.push_back(std::ranges::lower_bound(values_, value) - values_.begin());
    }
  }

  struct Summary {
    double mean, median, sd;
    bool at_edge;
  };
  Summary of(const Vector& probabilities, double peak) const {
    const Eigen::Map<const Eigen::ArrayXd> values(values_.data(), std::ssize(values_));
    Eigen::ArrayXd mass = Eigen::ArrayXd::Zero(values.size());
    bool at_edge = false;
    for (Index i = 0; i < probabilities.size(); ++i) {
      mass[places_[i]] += probabilities[i];
      at_edge |= probabilities[i] > peak / 2 && (places_[i] == 0 || places_[i] == mass.size() - 1);
    }
    const double mean = values[0] + (mass * (values - values[0])).sum();
    Index middle = 0;
    double left = 0.5;
    while (middle + 1 < mass.size() && mass[middle] < left) left -= mass[middle++];
    return {mean, values[middle] + width_ * (left / mass[middle] - 0.5),
            std::sqrt((mass * (values - mean).square()).sum() + width_ * width_ / 12),
            at_edge && width_ > 0};
  }

 private:
  std::vector<double> values_;
  std::vector<Index> places_;
  double width_;
};

/// The root of a χ² deviance exceeds that of its mean by 3 less than once in 10,000 times.
bool fits_nowhere(const LogLikelihood& likelihood, const ErrorModel& errors) {
  const double power = tempering(likelihood.targets, errors.sharing);
  const double usual =
      static_cast<double>(likelihood.targets) * (errors.degrees ? 1 + 1.6 / *errors.degrees : 1);
  return std::sqrt(power * likelihood.least_deviance) > std::sqrt(power * usual) + 3;
}

/// Of a count or a limit, against the best that any prediction could do. False for a measurement.
bool add_deviance(const Forecast& forecast, const Readings& readings, Index row, Index target,
                  Eigen::ArrayXd& deviance) {
  if (readings.readers.empty()) return false;
  const auto& [likelihood, shape, ends, sizes] = readings.readers[target];
  const double value = readings.values(row, target);
  const Reading reading{value, side_within(ends, value, 0), sizes.size() > 0 ? sizes[row] : 1};
  if (reading.side == 0 && !likelihood->counts()) return false;
  const Scatter scatter{.bar = readings.variances(row, target) + 1e-200, .shape = shape};
  const double best =
      reading.side != 0
          ? 0
          : likelihood->tilt(reading, {likelihood->guess(reading, shape).mean, 0}, scatter)
                .log_mass;
  for (Index i = 0; i < deviance.size(); ++i) {
    const Normal latent{forecast.mean(i, target), forecast.variance(i, target)};
    deviance[i] += 2 * (best - likelihood->tilt(reading, latent, scatter).log_mass);
  }
  return true;
}

}  // namespace

LogLikelihood log_likelihood(const Forecast& forecast, const Readings& readings, Index row,
                             std::optional<double> degrees) {
  const Index size = forecast.mean.rows();
  Eigen::ArrayXd deviance = Eigen::ArrayXd::Zero(size);
  Eigen::ArrayXd log_spread = deviance;
  // Logarithms are the cost, so they are taken of products, which a few factors cannot overflow.
  Eigen::ArrayXd tails = Eigen::ArrayXd::Ones(size);
  Eigen::ArrayXd spreads = tails;
  const auto take_logarithms = [&] {
    if (degrees) deviance += (*degrees + 1) * tails.log();
    log_spread += spreads.log();
    tails = spreads.setOnes();
  };
  Index targets = 0;
  for (Index j = 0; j < forecast.mean.cols(); ++j) {
    const double value = readings.values(row, j);
    if (std::isnan(value)) continue;
    if (targets > 0 && targets % 6 == 0) take_logarithms();
    ++targets;
    if (add_deviance(forecast, readings, row, j, deviance)) continue;
    const double own = readings.variances(row, j) + 1e-200;
    const double unit = 1 / (forecast.variance.col(j).maxCoeff() + own);
    const auto variance = forecast.variance.col(j).array() + own;
    const auto squares = ((forecast.mean.col(j).array() - value).square() / variance).min(1e40);
    spreads *= (variance * unit).max(1e-40);
    if (degrees) {
      tails *= 1 + squares * (1 / *degrees);
    } else {
      deviance += squares;
    }
  }
  take_logarithms();
  return {-(deviance + log_spread) / 2, std::max(deviance.minCoeff(), 0.0), targets};
}

Inversion summarize(const Surface& surface, const Readings& readings, const ErrorModel& errors,
                    const InvertOptions& options) {
  constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
  const Index rows = readings.values.rows();
  const Index axes = surface.points.cols();
  const double volume = surface.shape.empty() ? 1 : surface.widths.prod();
  Inversion result;
  result.mean = result.median = result.mode = result.sd = Matrix::Constant(rows, axes, nothing);
  result.threshold = result.size = Vector::Constant(rows, nothing);
  result.misfit = result.edge = Eigen::VectorXi::Zero(rows);
  result.intervals.resize(rows);
  result.points = surface.points;
  result.shape = surface.shape;
  result.errors = errors;
  const Index kept = std::clamp<Index>(options.densities, 0, rows);
  require_memory(16 * static_cast<double>(kept * surface.size()), "the whole densities",
                 "ask for those of fewer rows");
  result.density.setConstant(kept, surface.size(), nothing);
  std::vector<Marginal> marginals;
  for (Index axis = 0; axis < axes; ++axis) marginals.emplace_back(surface, axis);

  parallel_for(rows, [&](Index row) {
    report_progress("inverting", static_cast<double>(row) / static_cast<double>(rows));
    const LogLikelihood likelihood =
        log_likelihood(surface.forecast, readings, row, errors.degrees);
    if (likelihood.targets == 0) return;
    Index mode = 0;
    const double best = likelihood.values.maxCoeff(&mode);
    Vector probabilities =
        (tempering(likelihood.targets, errors.sharing) * (likelihood.values - best)).exp();
    probabilities /= probabilities.sum();
    for (Index axis = 0; axis < axes; ++axis) {
      const Marginal::Summary summary = marginals[axis].of(probabilities, probabilities[mode]);
      result.mean(row, axis) = summary.mean;
      result.median(row, axis) = summary.median;
      result.sd(row, axis) = summary.sd;
      result.mode(row, axis) = surface.points(mode, axis);
      if (summary.at_edge) result.edge[row] = 1;
    }
    const double least = region_threshold(probabilities, options.level);
    result.threshold[row] = least / volume;
    result.size[row] = static_cast<double>((probabilities.array() >= least).count()) * volume;
    result.misfit[row] = fits_nowhere(likelihood, errors) ? 1 : 0;
    if (surface.shape.size() == 1)
      result.intervals[row] = runs_above(surface, probabilities, least);
    if (row < kept) result.density.row(row) = probabilities / volume;
  });
  return result;
}

}  // namespace kriga::inversion
