#include "model/pair_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "data/inputs.hpp"
#include "model/law.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

/// Their covariance takes 32 MB and some hundredths of a second.
constexpr Index most_block_points = 2048;
/// Smaller groups share a block, and so a solver's cost for a call.
constexpr Index shared_block_points = 128;
/// Enough blocks to judge their standard error by. So many are computed at a time.
constexpr Index blocks_a_round = 4;
/// The standard error of a variance at which sampling ends: half a percent of the sd.
constexpr double variance_tolerance = 0.01;

/// Consecutive points of a block, in one group. They are all of it, or two of its `parts`.
struct Run {
  Index first = 0;
  Index count = 0;
  Index split = 0;  ///< The points of the first part.
  double parts = 2;

  /// For each point, the sum of `pairs` over all others in the group. below(j) gives them for the
  /// points after j.
  Vector sum_others(const auto& below) const {
    Vector sums = Vector::Zero(count);
    Eigen::ArrayXd pairs(count);
    for (Index j = 0; j + 1 < count; ++j) {
      auto later = pairs.head(count - j - 1);
      below(j, later);
      if (j < split) later.tail(count - split) *= parts - 1;
      sums[j] += later.sum();
      sums.tail(later.size()).array() += later;
    }
    return sums;
  }
};

/// Σ_{i ≠ j} Cov(y_i, y_j), for each j of a run whose function has this covariance.
Vector with_others(const Scale& scale, const Prediction& p, std::span<const Index> rows,
                   const ConstView& covariance, const Run& run) {
  if (scale.is_identity()) {
    return run.sum_others(
        [&](Index j, auto& out) { out = covariance.col(j).tail(out.size()).array(); });
  }
  Eigen::Array<double, Eigen::Dynamic, HermiteSeries::terms + 1> c(run.count,
                                                                   HermiteSeries::terms + 1);
  Eigen::ArrayXd unit = Eigen::ArrayXd::Zero(run.count);
  c.setZero();
  for (Index j = 0; j < run.count && run.count > 1; ++j) {
    const double sd = p.scale[rows[j]];
    if (!(sd > 0)) continue;
    unit[j] = 1 / sd;
    c.row(j) = size_at(p, rows[j]) * scale.series({p.location[rows[j]], sd * sd}).coefficients;
  }
  Eigen::ArrayXd correlations(run.count);
  return run.sum_others([&](Index j, auto& out) {
    const Index later = out.size();
    auto rho = correlations.head(later);
    rho = (covariance.col(j).tail(later).array() * unit.tail(later) * unit[j]).min(1).max(-1);
    out = c(j, HermiteSeries::terms) * c.col(HermiteSeries::terms).tail(later) * rho.square();
    for (Index k = HermiteSeries::terms - 1; k >= 0; --k)
      out = (out + c(j, k) * c.col(k).tail(later)) * rho;
  });
}

/// What each run says of its group.
std::vector<PairSums> sum_block(const Model& model, const PredictedPoints& points,
                                const std::vector<Index>& rows, const std::vector<Run>& runs) {
  const Prediction& p = points.prediction;
  const Vector slopes = points.slopes(rows);
  const PairSums::Spread empty{.by_member = Vector::Zero(p.weights.size())};
  std::vector<PairSums> all(runs.size(), {.function = empty, .observation = empty});
  const auto of_member = [&](Index k, const Matrix& covariance) {
    for (std::size_t r = 0; r < runs.size(); ++r) {
      const Run& run = runs[r];
      const auto own = covariance.block(run.first, run.first, run.count, run.count);
      const auto slope = slopes.segment(run.first, run.count);
      const double between =
          run.sum_others([&](Index j, auto& out) {
               out = slope[j] * own.col(j).cwiseProduct(slope).tail(out.size()).array();
             })
              .sum();
      double observed = between;
      for (Index j = 0; j < run.count; ++j)
        observed += std::pow(slope[j] * p.scales(rows[run.first + j], k), 2);
      all[r].function.by_member[k] =
          run.parts / 2 * (between + slope.cwiseAbs2().dot(own.diagonal()));
      all[r].observation.by_member[k] = run.parts / 2 * observed;
    }
  };
  const Matrix covariance = model.covariance(model.query(select_rows(points.x, rows)), of_member);
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Run& run = runs[r];
    const auto own = covariance.block(run.first, run.first, run.count, run.count);
    const auto its_rows = std::span(rows).subspan(run.first, run.count);
    const Vector others = with_others(model.scale(), p, its_rows, own, run);
    PairSums& sums = all[r];
    const double weight = run.parts / 2;
    for (Index j = 0; j < run.count; ++j) {
      const Index i = its_rows[j];
      const double noise = std::max(p.scale[i] * p.scale[i] - own(j, j), 0.0);
      const auto add = [&](PairSums::Spread& spread, double sd) {
        const double q = others[j] + sd * sd;
        spread.variance += weight * q;
        if (p.mean[i] != 0) spread.skew += weight * q * q / std::abs(p.mean[i]);
      };
      add(sums.function, p.sd_f[i] * model.scale().expected_over_function(noise));
      add(sums.observation, p.sd_y[i]);
      sums.between += weight * others[j];
      sums.magnitude += weight * std::abs(p.mean[i]);
      sums.noise += noise / static_cast<double>(run.count);
    }
  }
  return all;
}

/// Orders rows so that each run of `stratum` lies close together, as in a k-d tree.
void stratify(const Matrix& x, std::span<Index> rows, Index stratum, Eigen::ArrayXd units = {}) {
  const Index strata = (std::ssize(rows) + stratum - 1) / stratum;
  if (strata < 2) return;
  const auto value = [&](Index row, Index j) { return std::isnan(x(row, j)) ? 0 : x(row, j); };
  Eigen::ArrayXd widths(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    const auto [low, high] = std::ranges::minmax(rows, {}, [&](Index i) { return value(i, j); });
    widths[j] = value(high, j) - value(low, j);
  }
  if (units.size() == 0) units = widths.max(1e-300);
  Index widest = 0;
  (widths / units).maxCoeff(&widest);
  const Index half = strata / 2 * stratum;
  // Ties go by the row, so that any standard library cuts alike.
  std::ranges::nth_element(rows, rows.begin() + half, {},
                           [&](Index i) { return std::pair(value(i, widest), i); });
  stratify(x, rows.first(half), stratum, units);
  stratify(x, rows.subspan(half), stratum, units);
}

/// Each part has one point, at random, of each stratum.
std::vector<std::vector<Index>> deal_evenly(const Matrix& x, std::vector<Index> rows, Index count) {
  stratify(x, rows, count);
  std::vector<std::vector<Index>> parts(count);
  Random random(0);
  for (Index first = 0; first < std::ssize(rows); first += count) {
    const auto stratum = std::span(rows).subspan(first, std::min(count, std::ssize(rows) - first));
    std::ranges::sort(stratum);
    const std::vector<Index> order = random.permutation(count);
    for (Index k = 0; k < std::ssize(stratum); ++k) parts[order[k]].push_back(stratum[k]);
  }
  return parts;
}

PairSums mean_of(const std::vector<PairSums>& estimates) {
  const auto mean = [&](const auto& field) {
    auto sum = field(estimates.front());
    for (const PairSums& one : std::span(estimates).subspan(1)) sum += field(one);
    return decltype(sum)(sum / static_cast<double>(estimates.size()));
  };
  const auto spread = [&](PairSums::Spread PairSums::*part) {
    return PairSums::Spread{mean([&](const PairSums& s) { return (s.*part).variance; }),
                            mean([&](const PairSums& s) { return (s.*part).skew; }),
                            mean([&](const PairSums& s) { return (s.*part).by_member; })};
  };
  return {mean([](const PairSums& s) { return s.between; }), spread(&PairSums::function),
          spread(&PairSums::observation), mean([](const PairSums& s) { return s.magnitude; }),
          mean([](const PairSums& s) { return s.noise; })};
}

PairSums estimate_sums(const Model& model, const PredictedPoints& points,
                       const std::vector<Index>& group) {
  constexpr Index round_points = blocks_a_round * most_block_points;
  const Index blocks = blocks_a_round * ((std::ssize(group) + round_points - 1) / round_points);
  const auto parts = deal_evenly(points.x.values, group, 2 * blocks);
  const Vector& sds = points.prediction.sd_f;
  const double all_sds = sds(group).sum();
  std::vector<PairSums> estimates;
  Vector variances(blocks);
  double seen_sds = 0;
  for (Index done = 0; done < blocks;) {
    estimates.resize(done + blocks_a_round);
    parallel_for(blocks_a_round, [&](Index k) {
      const Index block = done + k;
      std::vector<Index> rows = parts[2 * block];
      const Index split = std::ssize(rows);
      rows.insert(rows.end(), parts[2 * block + 1].begin(), parts[2 * block + 1].end());
      const Run run{0, std::ssize(rows), split, 2 * static_cast<double>(blocks)};
      estimates[block] = sum_block(model, points, rows, {run}).front();
      variances[block] = estimates[block].function.variance;
    });
    for (Index k = 0; k < 2 * blocks_a_round; ++k) seen_sds += sds(parts[2 * done + k]).sum();
    done += blocks_a_round;
    const auto count = static_cast<double>(done);
    const double error = spread(variances.head(done)) / std::sqrt(count - 1);
    // Blocks may agree in having missed the few points that weigh most.
    const double missed = seen_sds * static_cast<double>(blocks) / count - all_sds;
    if (error <= variance_tolerance * variances.head(done).mean() &&
        std::abs(missed) <= variance_tolerance / 2 * all_sds) {
      break;
    }
  }
  return mean_of(estimates);
}

}  // namespace

std::vector<PairSums> pair_sums(const Model& model, const PredictedPoints& points,
                                const std::vector<std::vector<Index>>& groups) {
  std::vector<Index> starts;
  for (Index g = 0, held = 0; g < std::ssize(groups); held += std::ssize(groups[g++])) {
    if (g > 0 && held + std::ssize(groups[g]) <= shared_block_points) continue;
    starts.push_back(g);
    held = 0;
  }
  starts.push_back(std::ssize(groups));
  std::vector<PairSums> all(groups.size());
  parallel_for(std::ssize(starts) - 1, [&](Index task) {
    const Index first = starts[task];
    report_progress("adding up", static_cast<double>(first) / static_cast<double>(groups.size()));
    if (std::ssize(groups[first]) > most_block_points) {
      all[first] = estimate_sums(model, points, groups[first]);
      return;
    }
    std::vector<Index> rows;
    std::vector<Run> runs;
    for (Index g = first; g < starts[task + 1]; ++g) {
      runs.push_back({std::ssize(rows), std::ssize(groups[g])});
      rows.insert(rows.end(), groups[g].begin(), groups[g].end());
    }
    std::ranges::move(sum_block(model, points, rows, runs), all.begin() + first);
  });
  return all;
}

}  // namespace kriga
