#include "data/sites.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nanoflann.hpp>

#include "data/inputs.hpp"
#include "data/stray_sites.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {

Matrix ground_points(const Matrix& x, const Place& place) {
  Matrix points(x.rows(), 3);
  for (Index i = 0; i < x.rows(); ++i) {
    const auto at = place.on_sphere ? place_on_sphere(x(i, place.north), x(i, place.east))
                                    : std::array{x(i, place.east), x(i, place.north), 0.0};
    points.row(i) << at[0], at[1], at[2];
  }
  return points;
}

struct Sites::Search {
  explicit Search(Matrix ground) : points(std::move(ground)), tree(3, std::cref(points)) {}

  Matrix points;
  nanoflann::KDTreeEigenMatrixAdaptor<Matrix, 3, nanoflann::metric_L2_Simple> tree;
};

Sites::Sites(const Matrix& x, const Place& place) {
  std::map<std::pair<double, double>, Index> numbers;
  for (Index i = 0; i < x.rows(); ++i) {
    const auto [entry, is_new] = numbers.try_emplace({x(i, place.east), x(i, place.north)}, size());
    if (is_new) first_rows_.push_back(i);
    of_row_.push_back(entry->second);
  }
  search_ = std::make_shared<const Search>(ground_points(take_rows(x, first_rows_), place));
  const std::vector<bool> strays = are_stray(search_->points);
  std::vector<Index> kept;
  for (Index site = 0; site < size(); ++site) {
    if (!strays[site]) kept.push_back(site);
  }
  const Matrix surveyed = take_rows(search_->points, kept);
  extent_ = (surveyed.colwise().maxCoeff() - surveyed.colwise().minCoeff()).norm();
  if (size() < 2) return;

  // The spacing where sites are sparse is that of the third neighbour, since samples often come in
  // pairs. A little more than it leaves no holes among sites that are scattered at random.
  std::vector<double> firsts;
  std::vector<double> thirds;
  for (const Index site : some()) {
    if (strays[site]) continue;
    const std::vector<Near> near = neighbors(site, 3);
    firsts.push_back(near.front().distance);
    thirds.push_back(near.back().distance);
  }
  // Sites along a line still get a strip, and a handful get only what joins them.
  reach_ = std::clamp(1.2 * quantile(thirds, 0.9), 0.03 * extent_,
                      std::max(0.2 * extent_, 0.8 * quantile(firsts, 0.5)));
}

std::vector<Sites::Near> Sites::nearest(const Eigen::Vector3d& point, Index count) const {
  const auto found = static_cast<std::size_t>(std::min(count, size()));
  std::vector<Index> sites(found);
  std::vector<double> squares(found);
  search_->tree.query(point.data(), found, sites.data(), squares.data());
  std::vector<Near> near(found);
  for (std::size_t k = 0; k < found; ++k) near[k] = {sites[k], std::sqrt(squares[k])};
  return near;
}

std::vector<Sites::Near> Sites::neighbors(Index site, Index count) const {
  std::vector<Near> near = nearest(search_->points.row(site), count + 1);
  near.erase(near.begin());
  return near;
}

std::vector<Index> Sites::some() const {
  std::vector<Index> sites = Random(0).permutation(size());
  sites.resize(std::min<Index>(size(), 500));
  return sites;
}

}  // namespace kriga
