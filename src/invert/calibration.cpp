#include "invert/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>

#include "invert/density.hpp"
#include "kriga/error.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga::inversion {
namespace {

constexpr Index fewest_sites = 24;
constexpr Index block_sites = 8;
constexpr Index fold_count = 8;
constexpr Index enough_sites = 400;
constexpr Index most_readings_a_site = 3;
constexpr double clear_gain = 3;  ///< In log density, summed over the sites.

constexpr std::array degree_choices = {20.0, 10.0, 6.0, 4.0, 3.0, 2.0};
constexpr std::array scatter_choices = {0.0, 0.2, 0.35, 0.6, 1.0};
/// The power of the likelihood when all targets are observed.
constexpr std::array power_choices = {1.0, 0.8, 0.64, 0.5, 0.4, 0.32, 0.25, 0.18, 0.12, 0.07};

/// Halves the sites along their widest extent until the parts are small, and deals those to folds.
void deal_blocks(const Matrix& points, std::span<Index> sites, Index largest, Index& blocks,
                 std::vector<Index>& fold_of) {
  if (std::ssize(sites) <= largest) {
    for (const Index site : sites) fold_of[site] = blocks % fold_count;
    ++blocks;
    return;
  }
  const Matrix part = take_rows(points, {sites.begin(), sites.end()});
  Index widest = 0;
  (part.colwise().maxCoeff() - part.colwise().minCoeff()).maxCoeff(&widest);
  std::ranges::stable_sort(sites, {}, [&](Index site) { return points(site, widest); });
  deal_blocks(points, sites.first(sites.size() / 2), largest, blocks, fold_of);
  deal_blocks(points, sites.subspan(sites.size() / 2), largest, blocks, fold_of);
}

struct Fold {
  Surface surface;  ///< From the other sites.
  Readings readings = {};
  Forecast at_truth = {};
  std::vector<Index> cells = {};
  std::vector<double> weights = {};  ///< Those of one site add up to 1.
};

Fold hold_out(const Models& models, const Sites& sites, const std::vector<bool>& kept,
              const std::vector<Index>& scored) {
  const Index targets = std::ssize(models);
  std::vector<PooledModel> others;
  for (Index j = 0; j < targets; ++j) others.emplace_back(*models[j], sites.rows[j], kept);
  const Forecaster forecaster = [&](const Matrix& points) {
    Forecast forecast{Matrix(points.rows(), targets), Matrix(points.rows(), targets)};
    for (Index j = 0; j < targets; ++j) {
      const Latent latent = others[j].latent(query_at(*models[j], points));
      forecast.mean.col(j) = latent.mean;
      forecast.variance.col(j) = latent.observation_variance;
    }
    return forecast;
  };
  const Box box{sites.points.colwise().minCoeff(), sites.points.colwise().maxCoeff()};
  const double cells = std::clamp(4e4 / static_cast<double>(targets), 2000.0, 8000.0);
  Fold fold{fine_surface(box, box.low.size() == 2 ? 2000 : cells, forecaster)};

  std::vector<Index> site_of;
  std::vector<double> progress;  // How far through its site's rows each reading is.
  for (const Index site : scored) {
    Index count = 0;
    for (const auto& rows : sites.rows) count = std::max(count, std::ssize(rows[site]));
    const auto taken = static_cast<double>(std::min(count, most_readings_a_site));
    for (int k = 0; k < taken; ++k) {
      site_of.push_back(site);
      progress.push_back((k + 0.5) / taken);
      fold.weights.push_back(1 / taken);
      fold.cells.push_back(fold.surface.cell_of(sites.points.row(site)));
    }
  }
  const Matrix truth = take_rows(sites.points, site_of);
  fold.at_truth = forecaster(truth);
  fold.readings = {
      Matrix::Constant(truth.rows(), targets, std::numeric_limits<double>::quiet_NaN()),
      Matrix::Zero(truth.rows(), targets)};
  for (Index j = 0; j < targets; ++j) {
    const Vector known = models[j]->prepared().mean.known(truth);
    for (Index i = 0; i < truth.rows(); ++i) {
      const std::vector<Index>& rows = sites.rows[j][site_of[i]];
      if (rows.empty()) continue;
      const Index row = rows[static_cast<Index>(progress[i] * static_cast<double>(rows.size()))];
      fold.readings.values(i, j) = models[j]->data().y[row] + known[i];
      fold.readings.variances(i, j) = models[j]->data().error_variance[row];
    }
  }
  return fold;
}

std::vector<Fold> hold_out_blocks(const Models& models, const Sites& sites) {
  Matrix scaled = sites.points;
  for (auto column : scaled.colwise()) column /= spread(column);
  std::vector<Index> order(sites.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Index> fold_of(sites.size());
  Index blocks = 0;
  deal_blocks(scaled, order, std::min(sites.size() / 16, block_sites), blocks, fold_of);

  order = Random(0).permutation(sites.size());
  std::vector<Fold> folds;
  for (Index fold = 0, total = 0; fold < fold_count && total < enough_sites; ++fold) {
    report_progress("learning the errors from held-out blocks",
                    static_cast<double>(fold) / fold_count);
    std::vector<bool> kept(sites.size());
    std::vector<Index> scored;
    for (const Index site : order) {
      kept[site] = fold_of[site] != fold;
      if (!kept[site] && std::ssize(scored) < enough_sites) scored.push_back(site);
    }
    try {
      folds.push_back(hold_out(models, sites, kept, scored));
      total += std::ssize(scored);
    } catch (const DataError&) {
      continue;  // Some target is known only in these blocks.
    }
  }
  return folds;
}

/// visit(weight, target, squared error, variance) for each held-out value.
void for_each_error(const std::vector<Fold>& folds, const auto& visit) {
  for (const Fold& fold : folds) {
    const Matrix errors = fold.readings.values - fold.at_truth.mean;
    for (Index j = 0; j < errors.cols(); ++j) {
      for (Index i = 0; i < errors.rows(); ++i) {
        if (std::isnan(errors(i, j))) continue;
        visit(fold.weights[i], j, errors(i, j) * errors(i, j),
              fold.at_truth.variance(i, j) + fold.readings.variances(i, j) + 1e-200);
      }
    }
  }
}

/// Each shape is tried at its own best scale. The errors within a block move together, so the gain
/// must be the clearer the more there are.
std::optional<double> learn_degrees(const std::vector<Fold>& folds) {
  const auto total = [&](const auto& of) {
    double sum = 0;
    for_each_error(folds, [&](double weight, Index, double squared, double variance) {
      sum += weight * of(squared / variance);
    });
    return sum;
  };
  const double count = total([](double) { return 1.0; });
  const double mean_square = total([](double squared) { return squared; }) / count;
  if (!(mean_square > 0)) return {};
  double best = -count * (std::log(2 * mean_square) + 1) / 2 + clear_gain + 0.005 * count;
  std::optional<double> chosen;
  for (const double degrees : degree_choices) {
    double scale = mean_square;
    for (int step = 0; step < 20; ++step) {  // Expectation and maximisation.
      scale = total([&](double z2) { return (degrees + 1) * z2 / (degrees + z2 / scale); }) / count;
    }
    const double constant = std::log(std::tgamma((degrees + 1) / 2) / std::tgamma(degrees / 2)) -
                            std::log(degrees * scale) / 2;
    const double value = total(
        [&](double z2) { return constant - (degrees + 1) / 2 * std::log1p(z2 / scale / degrees); });
    if (value > best) std::tie(best, chosen) = std::pair(value, degrees);
  }
  return chosen;
}

Vector mean_squared_errors(const std::vector<Fold>& folds, Index targets) {
  Vector sums = Vector::Zero(targets);
  Vector counts = Vector::Constant(targets, 1e-9);
  for_each_error(folds, [&](double weight, Index j, double squared, double) {
    sums[j] += weight * squared;
    counts[j] += weight;
  });
  return sums.cwiseQuotient(counts);
}

/// Over the held-out sites, for each sharing: the log probability of the true cell, and whether the
/// 95% region holds it.
Matrix score_sharings(const std::vector<Fold>& folds, std::optional<double> degrees,
                      const Vector& scatter_variances, const std::vector<double>& sharings) {
  Matrix total = Matrix::Zero(std::ssize(sharings), 2);
  for (const Fold& fold : folds) {
    Readings readings = fold.readings;
    readings.variances.rowwise() += scatter_variances.transpose();
    std::vector<Matrix> scores(fold.cells.size(), Matrix(total.rows(), 2));
    parallel_for(std::ssize(scores), [&](Index i) {
      const LogLikelihood likelihood = log_likelihood(fold.surface.forecast, readings, i, degrees);
      const Eigen::ArrayXd logs = likelihood.values - likelihood.values.maxCoeff();
      const double at_truth = logs[fold.cells[i]];
      for (Index k = 0; k < total.rows(); ++k) {
        const double power = tempering(likelihood.targets, sharings[k]);
        const Eigen::ArrayXd weights = (power * logs).exp();
        const double above = (logs > at_truth).select(weights, 0).sum() / weights.sum();
        // One hopeless row must not decide alone.
        scores[i].row(k) << std::max(power * at_truth, -30.0) - std::log(weights.sum()),
            above < 0.95 ? 1 : 0;
      }
    });
    for (std::size_t i = 0; i < scores.size(); ++i) total += fold.weights[i] * scores[i];
  }
  return total;
}

bool is_measured(const std::shared_ptr<const Model>& model) {
  return !model->problem().likelihood->counts() &&
         std::ranges::all_of(model->data().readings,
                             [](const Reading& one) { return one.side == 0; });
}

}  // namespace

Calibration calibrate(const Models& models, const Sites& sites) {
  const Index targets = std::ssize(models);
  Calibration best{{}, Vector::Zero(targets)};
  const Vector extent = sites.points.colwise().maxCoeff() - sites.points.colwise().minCoeff();
  if (sites.size() < fewest_sites || extent.minCoeff() == 0 ||
      !std::ranges::all_of(models, is_measured))
    return best;
  const std::vector<Fold> folds = hold_out_blocks(models, sites);
  if (folds.empty()) return best;
  double scored = 0;
  for (const Fold& fold : folds) scored += std::reduce(fold.weights.begin(), fold.weights.end());

  const std::optional<double> degrees = learn_degrees(folds);
  const Vector squared_errors = mean_squared_errors(folds, targets);
  std::vector<double> sharings = {0};
  for (const double power : power_choices) {
    if (power < 1 && power * static_cast<double>(targets) >= 1) {
      sharings.push_back((1 / power - 1) / static_cast<double>(targets - 1));
    }
  }
  double best_score = -std::numeric_limits<double>::infinity();
  for (const double scatter : scatter_choices) {
    const Vector variances = scatter * scatter * squared_errors;
    const Matrix scores = score_sharings(folds, degrees, variances, sharings);
    for (Index k = 0; k < scores.rows(); ++k) {
      const double score = scores(k, 0) + (scatter == 0 && k == 0 ? clear_gain : 0);
      if (score <= best_score) continue;
      best_score = score;
      best = {{degrees, scatter, sharings[k], std::lround(scored), scores(k, 1) / scored},
              variances};
    }
  }
  return best;
}

}  // namespace kriga::inversion
