#include "solver/vecchia/blocks.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "solver/vecchia/held_out.hpp"

namespace kriga::vecchia {

Index block_count(Index sites, Index shared) {
  if (sites <= shared) return 1;
  return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(7 * sites / (2 * shared))));
}

Blocks::Blocks(const Predictor& predictor, Index count) {
  constexpr std::size_t overlap = 25;  // One site in so many, on each side of a cut.
  const Matrix& places = predictor.field->index.places();
  std::vector<std::vector<Site>> parts(1, std::vector<Site>(places.cols()));
  std::iota(parts.front().begin(), parts.front().end(), 0);
  for (count = std::min(count, places.cols()); 2 * std::ssize(parts) <= count;) {
    for (std::vector<Site>& sites : std::exchange(parts, {})) {
      const Matrix own = places(Eigen::all, sites);
      Index axis = 0;
      (own.colwise() - Vector(own.rowwise().mean())).rowwise().squaredNorm().maxCoeff(&axis);
      std::ranges::sort(sites, {}, [&](Site site) { return std::pair(places(axis, site), site); });
      const std::size_t half = sites.size() / 2;
      const std::size_t band = sites.size() / overlap;
      cuts_.push_back(
          {axis, places(axis, sites[half - 1 - band]), places(axis, sites[half + band])});
      parts.emplace_back(sites.begin(), sites.begin() + std::ssize(sites) / 2);
      parts.emplace_back(sites.begin() + std::ssize(sites) / 2, sites.end());
    }
  }
  members_ = std::move(parts);
  sites_ = audiences_of(places);
  means_.resize(members_.size());
}

std::vector<Audience> Blocks::audiences_of(const Matrix& places) const {
  std::vector<Audience> nodes(2 * cuts_.size() + 1);
  nodes.front() = {std::vector<Index>(places.cols()), std::vector<double>(places.cols(), 1)};
  std::iota(nodes.front().points.begin(), nodes.front().points.end(), 0);
  for (std::size_t node = 0; node < cuts_.size(); ++node) {
    const Cut& cut = cuts_[node];
    const Audience all = std::move(nodes[node]);
    for (std::size_t k = 0; k < all.points.size(); ++k) {
      const double beyond = 2 * places(cut.axis, all.points[k]) - cut.from - cut.to;
      const double upper = ramp(beyond == 0 ? 0 : beyond / (cut.to - cut.from));
      for (const std::size_t side : {0U, 1U}) {
        const double weight = all.weights[k] * (side == 0 ? 1 - upper : upper);
        if (weight == 0) continue;
        nodes[2 * node + 1 + side].points.push_back(all.points[k]);
        nodes[2 * node + 1 + side].weights.push_back(weight);
      }
    }
  }
  nodes.erase(nodes.begin(), nodes.begin() + std::ssize(cuts_));
  return nodes;
}

std::vector<Site> Blocks::neighbors(const Predictor& predictor, Index block) const {
  const Matrix& places = predictor.field->index.places();
  const Vector middle = places(Eigen::all, members_[block]).rowwise().mean();
  Vector distances = (places.colwise() - middle).colwise().squaredNorm();
  distances(sites_[block].points).setConstant(-1);
  distances(members_[block]).setConstant(-2);
  std::vector<Site> sites(places.cols());
  std::iota(sites.begin(), sites.end(), 0);
  const Index count = std::min(predictor.shared_neighbors, places.cols());
  std::ranges::nth_element(sites, sites.begin() + count - 1, {},
                           [&](Site site) { return std::pair(distances[site], site); });
  sites.resize(count);
  std::ranges::sort(sites);
  return sites;
}

Moments Blocks::krige(const Predictor& predictor, const Rows& rows, bool with_variance) const {
  std::vector<Audience> audiences = audiences_of(places_of(*predictor.field, rows));
  parallel_for(size(), [&](Index k) {
    if (audiences[k].points.empty()) return;
    report_progress("predicting", static_cast<double>(k) / size());
    const auto system = [&] { return SharedKriging(predictor, neighbors(predictor, k), false); };
    if (with_variance) {
      const SharedKriging kriging = system();
      means_[k].get([&] { return kriging.mean(); });
      kriging.predict(rows, audiences[k], true);
    } else {
      const SharedMean& mean = means_[k].get([&] { return SharedMean(system().mean()); });
      predict_means(*predictor.field, mean, rows, audiences[k]);
    }
  });
  return blend(predictor, rows, audiences, with_variance);
}

bool Blocks::lose_nothing(const Predictor& predictor) const {
  constexpr Index sites_a_block = 16;
  const Field& field = *predictor.field;
  if (field.index.size() <= predictor.shared_neighbors) return true;
  Vector gains = Vector::Zero(std::min<Index>(size(), 4));
  parallel_for(gains.size(), [&](Index k) {
    const Index block = k * (size() - 1) / std::max<Index>(gains.size() - 1, 1);
    const std::vector<Site> shared = neighbors(predictor, block);
    Kriging kriging = predictor.kriging();
    std::vector<Index> positions;
    for (Index j = 0; j < sites_a_block; ++j) {
      const Site site = members_[block][(2 * j + 1) * members_[block].size() / (2 * sites_a_block)];
      positions.push_back(std::ranges::lower_bound(shared, site) - shared.begin());
      const Pool& pool = predict_without(field, site, kriging);
      const Vector surprise =
          kriging.with_features(field.covariance.values.col(site)) - pool.values;
      const double own = field.covariance.variance[site];
      gains[k] += miss_alone(*predictor.trend, surprise, pool.variance + own).variance - own;
    }
    gains[k] -= SharedKriging(predictor, shared, false).left_out_variances(positions).sum();
  });
  return gains.sum() >= 0;
}

}  // namespace kriga::vecchia
