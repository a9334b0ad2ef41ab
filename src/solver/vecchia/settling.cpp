#include "solver/vecchia/settling.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "numeric/statistics.hpp"
#include "numeric/threads.hpp"
#include "solver/vecchia/blocks.hpp"
#include "solver/vecchia/held_out.hpp"
#include "solver/vecchia/patches.hpp"
#include "solver/vecchia/vecchia.hpp"

namespace kriga::vecchia {
namespace {

/// Spread evenly over the maximin order, and none before position `first`.
std::vector<Site> probed_sites(const Field& field, Index most, Index first = 0) {
  const Index span = field.index.size() - first;
  std::vector<Site> sites(std::min(span, most));
  for (Index k = 0; k < std::ssize(sites); ++k) {
    sites[k] = field.index.order()[first + (2 * k + 1) * span / (2 * std::ssize(sites))];
  }
  return sites;
}

/// Halfway from each of some far-flung sites to the nearest before it. Between tracks or clusters,
/// these points lie in gaps such as no left-out site does.
Rows midpoints(const Field& field, Index most) {
  const Sites& sites = *field.sites;
  const Index count = std::min(most, field.index.size() - 1);
  Rows rows{Matrix(count, sites.x.cols()), Matrix::Zero(count, sites.data->basis.cols())};
  std::vector<Neighbor> nearest;
  for (Index k = 0; k < count; ++k) {
    const Site site = field.index.order()[k + 1];
    field.index.earlier(site, 1, nearest);
    rows.x.row(k) = (sites.x.row(site) + sites.x.row(nearest.front().site)) / 2;
    rows.basis.row(k) = sites.data->basis.row(sites.rows[sites.starts[site]]);
    for (const Leaf& leaf : field.covariance.kernel.program().leaves) {
      if (!leaf.family->compares_labels) continue;
      for (const Axis& axis : leaf.axes) rows.x(k, axis.column) = sites.x(site, axis.column);
    }
  }
  return rows;
}

struct Probe {
  Vector values;  ///< Predictions, or what they miss by.
  double sd_f = 0;
  double sd_y = 0;
};

/// Of each site's value, or with a correction its residual, from the others.
Probe probe_left_out(const Predictor& predictor) {
  const Field& field = *predictor.field;
  const std::vector<Site> sites = probed_sites(field, 128);
  Vector errors(sites.size()), of_f(sites.size()), of_row(sites.size());
  const auto block = [&](Index first, Index count) {
    Kriging kriging = predictor.kriging();
    for (Index k = first; k < first + count; ++k) {
      const Site site = sites[k];
      const Pool& pool = predict_without(field, site, kriging);
      const Vector surprise =
          kriging.with_features(field.covariance.values.col(site)) - pool.values;
      const Miss miss =
          miss_alone(*predictor.trend, surprise, pool.variance + field.covariance.variance[site]);
      const auto& correction = predictor.correction;
      errors[k] = correction ? correction->residual[site] - correction->predict(kriging, surprise)
                             : miss.residual;
      of_f[k] = std::max(miss.variance - field.covariance.variance[site], 0.0);
      of_row[k] = field.covariance.row_variance(*field.sites, site, field.sites->starts[site]);
    }
  };
  in_kriging_blocks(errors.size(), predictor.neighbors, "choosing the neighbours", block);
  // The median, since a few rows that say nothing would excuse any error.
  const double noise = quantile(std::vector<double>(of_row.begin(), of_row.end()), 0.5);
  return {errors, std::sqrt(of_f.mean()), std::sqrt(of_f.mean() + noise)};
}

/// At left-out sites, and in the gaps.
std::array<Probe, 2> probe(Predictor predictor, Index neighbors) {
  predictor.neighbors = neighbors;
  Probe left_out = probe_left_out(predictor);
  const Rows points = midpoints(*predictor.field, 48);
  if (points.size() == 0) return {left_out, left_out};
  const Moments between = krige(predictor, points).moments;
  const double noise = left_out.sd_y * left_out.sd_y - left_out.sd_f * left_out.sd_f;
  return {std::move(left_out),
          {between.mean, std::sqrt(between.variance.mean()),
           std::sqrt(between.variance.mean() + noise)}};
}

/// A predictor, probed with its neighbours and with twice as many.
struct Measured {
  Predictor predictor;
  std::array<Probe, 2> own;
  std::array<Probe, 2> doubled;

  /// Doubles the neighbours, up to `most`, for as long as that moves the means.
  Measured(Predictor start, Index most)
      : predictor(std::move(start)),
        own(probe(predictor, predictor.neighbors)),
        doubled(probe(predictor, 2 * predictor.neighbors)) {
    while (moves_by(0.15, &Probe::sd_y) && 2 * predictor.neighbors <= most) {
      predictor.neighbors *= 2;
      own = std::exchange(doubled, probe(predictor, 2 * predictor.neighbors));
    }
  }

  double movement(std::size_t k) const {
    return std::sqrt((doubled.at(k).values - own.at(k).values).cwiseAbs2().mean());
  }
  bool moves_by(double share, double Probe::*sd) const {
    const double least = 1e-3 * spread(*predictor.field->sites->y);
    const auto moves = [&](std::size_t k) {
      return movement(k) > share * std::max(doubled.at(k).*sd, least);
    };
    return moves(0) || moves(1);
  }
  /// Neighbours cost the most, and are held only to y's sd. What else helps is held to f's.
  bool falls_short() const { return moves_by(0.07, &Probe::sd_f); }
  double sd_f() const { return std::sqrt(own[0].sd_f * own[1].sd_f); }
  std::string movement_text(std::size_t k) const {
    return fmt::format("{:.2g} ({:.2g} sd)", movement(k),
                       movement(k) > 0 ? movement(k) / doubled.at(k).sd_y : 0);
  }
};

/// What the neighbours leave of g: the variance of f, were the knots' weights known.
double local_variance(const Predictor& predictor, const Split& split,
                      const std::vector<Site>& sites) {
  Vector variances(sites.size());
  parallel_for(variances.size(), [&](Index k) {
    Kriging kriging(*predictor.field, split, predictor.neighbors);
    variances[k] = predict_without(*predictor.field, sites[k], kriging).variance;
  });
  return variances.mean();
}

/// Null where it would not be worth its cost.
std::shared_ptr<const Trend> trend_with_knots(const Predictor& plain, const Effort& most) {
  const Field& field = *plain.field;
  // Some sites must remain, to test them on.
  const Index affordable = std::min(most.knots, field.index.size() * 7 / 8);
  if (affordable == 0) return nullptr;
  const std::vector<Site> sites = probed_sites(field, 32, affordable);
  const double without = local_variance(plain, {}, sites);
  Split split{Knots(field, affordable)};
  const Index count = split.knots.enough_for(field, sites, without / 20);
  if (count == 0) return nullptr;
  if (count < affordable) split.knots = Knots(field, count);
  // That is the most that they could do, and fitting them costs as much as learning did. Unless
  // they hasten a correction they must lower the sd by a tenth, and so this well beyond a fifth.
  const double hoped = most.passes > 0 ? 0.9 : 0.75;
  if (local_variance(plain, split, sites) > hoped * without) return nullptr;
  return fit_trend(field, std::move(split.knots), most.likelihood_neighbors);
}

/// Lets close points share their neighbours, where that loses nothing. Returns how, in words.
std::string share_neighbors(Predictor& predictor) {
  // A call may need every block, and they must then be no slower than so many points one by one.
  constexpr double points_for_all_blocks = 4000;
  // Among eight inputs, these know a little more than a point's own 400 with 1,000 knots.
  constexpr Index block_neighbors = 2200;
  static_assert(block_neighbors <= most_shared_neighbors);
  const Field& field = *predictor.field;
  if (suits_patches(field, predictor.neighbors)) {
    predictor.share(2 * predictor.neighbors, 0);
    return fmt::format("; close points share {} or more", predictor.shared_neighbors);
  }
  const Index shared = std::min<Index>(block_neighbors, field.index.size());
  const Index blocks = block_count(field.index.size(), shared);
  const double each = prediction_flops(
      0, {.neighbors = predictor.neighbors, .knots = predictor.trend->split.knots.size()});
  if (shared <= predictor.neighbors || blocks > most_blocks ||
      static_cast<double>(blocks) * std::pow(shared, 3) / 3 > points_for_all_blocks * each) {
    return "";
  }
  predictor.share(shared, blocks);
  if (predictor.blocks->lose_nothing(predictor))
    return fmt::format("; new points do better, with the {} rows around their block", shared);
  predictor.share(0, 0);
  return "";
}

}  // namespace

std::string settle(Predictor& predictor, const Effort& most) {
  const Predictor plain = predictor;
  Measured best(plain, most.neighbors);
  if (const auto trend = best.falls_short() ? trend_with_knots(best.predictor, most) : nullptr) {
    const Measured with_knots({plain.field, trend, plain.neighbors}, most.neighbors);
    // They slow each prediction, unless they save neighbours; but they hasten a correction.
    const bool pay = most.passes > 0 || with_knots.predictor.neighbors < best.predictor.neighbors;
    if (with_knots.sd_f() < (pay ? 1.05 : 0.9) * best.sd_f()) best = with_knots;
  }
  if (best.falls_short() && most.passes > 0) {
    Predictor corrected = best.predictor;
    corrected.correction =
        correct(*plain.field, *corrected.trend, most.likelihood_neighbors, most.passes);
    best = Measured(corrected, 0);
  }

  predictor = best.predictor;
  // A number of neighbours that was given is each point's own.
  const std::string sharing = most.neighbors > 0 ? share_neighbors(predictor) : "";
  const Index knots = predictor.trend->split.knots.size();
  const Index passes = predictor.correction ? predictor.correction->passes : 0;
  const auto counted = [](Index count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
  };
  return fmt::format(
      "{} a prediction{}{}; with {} neighbours, the means move by {} at left-out rows and by {} "
      "between rows{}",
      counted(predictor.neighbors, "neighbour", "neighbours"),
      knots > 0 ? ", " + counted(knots, "knot", "knots") : "",
      passes > 0 ? ", " + counted(passes, "pass", "passes") + " over all pairs" : "",
      2 * predictor.neighbors, best.movement_text(0), best.movement_text(1), sharing);
}

}  // namespace kriga::vecchia
